# All that a driver needs in its executors' namespace. Executors need no rights.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: dispatchery-driver
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: dispatchery-driver
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete, deletecollection]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete]
  # Only its events say why a pod does not start.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: dispatchery-driver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: dispatchery-driver
subjects:
  - kind: ServiceAccount
    name: dispatchery-driver
