# SPDX-License-Identifier: GPL-3.0-or-later
# The rights that kn_import needs. docs/access.md says how to bind them.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-import
rules:
  - apiGroups: [serving.knative.dev]
    resources: [services, configurations, revisions, routes]
    verbs: [get, list, watch, create, patch]
  # No Configuration is deleted. Kubernetes asks for these two of whoever sets an owner reference.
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
  # Optional: a wait names the pod's own reason, and no more pods start than a quota has room for.
  - apiGroups: [""]
    resources: [pods, resourcequotas]
    verbs: [list]
  # Optional: the note of when the target last matched its source.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, create, patch]
  # Optional: an undo deletes the Revisions that the failed run itself created. Otherwise it restarts the serving pods.
  - apiGroups: [serving.knative.dev]
    resources: [revisions]
    verbs: [delete]
  # Optional: to find what another tool's restore left without an owner. restart_pods watches the Deployments too.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  - apiGroups: [""]
    resources: [endpoints]
    verbs: [list]
  - apiGroups: [autoscaling.internal.knative.dev]
    resources: [podautoscalers, metrics]
    verbs: [list]
  - apiGroups: [networking.internal.knative.dev]
    resources: [serverlessservices, ingresses]
    verbs: [list]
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
  - apiGroups: [flows.knative.dev, sinks.knative.dev]
    resources: ["*"]
    verbs: [get, list, create, patch]
---
# Optional: for include_kinds. Add the kinds that you name. Kubernetes lets you copy a Role or a RoleBinding only if
# you hold the rights that it gives.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-import-kinds
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [create]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, create, patch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, create, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, create, patch]
---
# For prune, "state: absent" and "on_conflict: replace". The kinds of include_kinds need delete too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-prune
rules:
  - apiGroups: [serving.knative.dev]
    resources: [services, configurations, routes, domainmappings]
    verbs: [get, list, patch, delete]
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts, secrets]
    verbs: [get, list, patch, delete]
  - apiGroups:
      [eventing.knative.dev, messaging.knative.dev, sources.knative.dev, flows.knative.dev, sinks.knative.dev]
    resources: ["*"]
    verbs: [get, list, patch, delete]
  # To see what is still in use.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
---
# For the option checks, of kn_import and kn_verify. POST needs create, PUT needs update, and so on.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-checks
rules:
  # Either way will do. Only a port-forward passes on the header Authorization and the Service's own host.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [services/proxy]
    verbs: [get]
---
# For a drill in a namespace that it is lent, beside knops-import and knops-prune: its wall, and the pods that prove it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-drill
rules:
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, create, delete]
---
# Optional: new namespaces, domain claims, and the cluster's own rollout-duration and domains.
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
    resourceNames: [config-network, config-domain]
    verbs: [get]
