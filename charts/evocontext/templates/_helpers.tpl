{{/* At most 53 characters, which leaves room for a suffix. */}}
{{- define "evocontext.fullname" -}}
{{- ternary .Release.Name (printf "%s-evocontext" .Release.Name) (contains "evocontext" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "evocontext.selectorLabels" -}}
app.kubernetes.io/name: evocontext
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "evocontext.labels" -}}
{{ include "evocontext.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "evocontext.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{- /* Unquoted, a tag such as 20270104 is a float, which would print as 2.0270104e+07. */ -}}
{{- .Values.image.repository }}:{{ kindIs "float64" $tag | ternary (toJson $tag) $tag -}}
{{- end }}
