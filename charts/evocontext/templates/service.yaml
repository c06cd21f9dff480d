apiVersion: v1
kind: Service
metadata:
  name: {{ include "evocontext.fullname" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
spec:
  selector: {{- include "evocontext.selectorLabels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
