apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "evocontext.fullname" . }}-providers
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
data:
  providers.json: | {{- include "evocontext.providersFile" . | nindent 4 }}
