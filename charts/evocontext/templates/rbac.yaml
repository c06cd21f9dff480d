apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "evocontext.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "evocontext.fullname" . }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
rules:
  - {apiGroups: [evocontext.dev], resources: [evocontextstudies], verbs: [get, list, watch, patch]}
  - {apiGroups: [evocontext.dev], resources: [evocontextstudies/status], verbs: [update]}
  - {apiGroups: [evocontext.dev], resources: [evocontexttrials], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "evocontext.fullname" . }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "evocontext.fullname" . }}
subjects:
  - kind: ServiceAccount
    name: {{ include "evocontext.fullname" . }}
    namespace: {{ .Release.Namespace | quote }}
