apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "evocontext.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "evocontext.labels" . | nindent 4 }}
spec:
  # Two operators would both propose trials, so the old one stops before the new one starts.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "evocontext.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "evocontext.labels" . | nindent 8 }}
      annotations:
        # The providers are read at start-up, so a change must replace the pod.
        checksum/providers: {{ include "evocontext.providersFile" . | sha256sum | quote }}
        {{- range $name, $value := .Values.podAnnotations }}
        {{ $name }}: {{ $value | quote }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "evocontext.fullname" . }}
      # They would add variables named EVOCONTEXT_*, after the Service.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ include "evocontext.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - {name: EVOCONTEXT_PROVIDERS, value: /etc/evocontext/providers.json}
          ports:
            - {name: metrics, containerPort: 8080}
          startupProbe:
            httpGet: {path: /metrics, port: metrics}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /metrics, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            timeoutSeconds: 10
            periodSeconds: 20
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: providers, mountPath: /etc/evocontext, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        # The kubelet mounts the keys, so the operator needs no permission on Secrets.
        - name: providers
          projected:
            sources:
              - configMap: {name: {{ include "evocontext.fullname" . }}-providers}
              {{- range $name, $provider := .Values.llm.providers }}
              {{- if and $provider $provider.existingSecret }}
              - secret:
                  name: {{ $provider.existingSecret | quote }}
                  items:
                    - {key: {{ $provider.secretKey | default "api-key" | quote }}, path: keys/{{ $name }}}
              {{- end }}
              {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
