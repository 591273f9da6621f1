# SPDX-License-Identifier: GPL-3.0-or-later
# The rights that kn_import needs. docs/rights.md says how to bind them.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-import
rules:
  - apiGroups: [serving.knative.dev]
    resources: [services, configurations, revisions, routes]
    verbs: [get, list, watch, create, patch]
  # Nothing is ever deleted. Kubernetes asks for these two of whoever sets an owner reference.
  - apiGroups: [serving.knative.dev]
    resources: [configurations]
    verbs: [delete]
  - apiGroups: [serving.knative.dev]
    resources: [services/finalizers, configurations/finalizers]
    verbs: [update]
  # The default include.
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: [get, list, create, patch]
  # A label on a core Service keeps a tag private.
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, patch]
---
# For include: all, and for adopting orphaned Revisions and Routes.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-import-all
rules:
  - apiGroups: [""]
    resources: [secrets, persistentvolumeclaims]
    verbs: [get, list, create, patch]
  - apiGroups: [serving.knative.dev]
    resources: [domainmappings]
    verbs: [get, list, create, patch]
  - apiGroups: [eventing.knative.dev, messaging.knative.dev, sources.knative.dev]
    resources: ["*"]
    verbs: [get, list, create, patch]
  - apiGroups: [serving.knative.dev]
    resources: [revisions, routes]
    verbs: [delete]
---
# Optional: new namespaces, domain claims, and the cluster's own rollout-duration.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: knops-import
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, create]
  - apiGroups: [networking.internal.knative.dev]
    resources: [clusterdomainclaims]
    verbs: [get, list, create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [config-network]
    verbs: [get]
