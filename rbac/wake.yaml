# SPDX-License-Identifier: GPL-3.0-or-later
# Optional: checks wake a Revision that has scaled to zero. Its holder can send requests to every Revision of the
# cluster. docs/checks.md explains it.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: knops-checks-wake
  namespace: knative-serving
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["activator-service:80"]
    verbs: [get]
