{{/* The file that EVOCONTEXT_PROVIDERS names. It holds the paths of keys, never a key. */}}
{{- define "evocontext.providersFile" -}}
{{- $providers := dict -}}
{{- range $name, $values := .Values.llm.providers -}}
  {{/* Helm's way to remove a provider is to set it to null. */}}
  {{- if not (kindIs "invalid" $values) -}}
    {{- include "evocontext.checkProvider" (dict "name" $name "values" $values) -}}
    {{- $provider := dict "baseUrl" $values.baseUrl "model" (toString $values.model) -}}
    {{- if $values.existingSecret -}}
      {{- $_ := set $provider "keyFile" (printf "/etc/evocontext/keys/%s" $name) -}}
    {{- end -}}
    {{- with $values.timeoutSeconds }}{{ $_ := set $provider "timeoutSeconds" (float64 .) }}{{ end -}}
    {{- with $values.maxTokens }}{{ $_ := set $provider "maxTokens" (int .) }}{{ end -}}
    {{- $_ := set $providers $name $provider -}}
  {{- end -}}
{{- end -}}
{{- $file := dict "default" nil "providers" $providers -}}
{{- with .Values.llm.default -}}
  {{- if not (hasKey $providers (toString .)) -}}
    {{- $defined := keys $providers | sortAlpha | join ", " | default "none" -}}
    {{- fail (printf "llm.default is '%v', but no provider has that name (defined: %s). Name one of them, or set llm.providers.%v.baseUrl and llm.providers.%v.model." . $defined . .) -}}
  {{- end -}}
  {{- $_ := set $file "default" (toString .) -}}
{{- end -}}
{{- toPrettyJson $file -}}
{{- end }}

{{- define "evocontext.checkProvider" -}}
{{- $path := printf "llm.providers.%s" .name -}}
{{- if not (regexMatch "^[A-Za-z0-9][-A-Za-z0-9_.]{0,62}$" .name) -}}
  {{- fail (printf "%s: rename it, with at most 63 letters, digits, '-', '_' or '.', and a letter or digit first." $path) -}}
{{- end -}}
{{- if not (kindIs "map" .values) -}}
  {{- fail (printf "%s must be a map. Set %s.baseUrl and %s.model." $path $path $path) -}}
{{- end -}}
{{- $known := list "baseUrl" "model" "existingSecret" "secretKey" "timeoutSeconds" "maxTokens" -}}
{{- range $key, $value := .values -}}
  {{- if not (has $key $known) -}}
    {{- fail (printf "%s.%s is unknown. Use %s. An API key belongs in the Secret that existingSecret names." $path $key (join ", " $known)) -}}
  {{- end -}}
  {{- if not (kindIs "invalid" $value) -}}
    {{- if and (eq $key "timeoutSeconds") (le (float64 $value) 0.0) -}}
      {{- fail (printf "%s.timeoutSeconds is '%v'. Set it to a number of seconds above 0, such as 120." $path $value) -}}
    {{- end -}}
    {{- if and (eq $key "maxTokens") (le (int $value) 0) -}}
      {{- fail (printf "%s.maxTokens is '%v'. Set it to a whole number above 0, such as 1000." $path $value) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if not (regexMatch "^https?://[^/ ]+" (toString .values.baseUrl)) -}}
  {{- fail (printf "%s.baseUrl must be set to the endpoint's http:// or https:// URL, such as http://ollama.models:11434/v1." $path) -}}
{{- end -}}
{{- if not .values.model -}}
  {{- fail (printf "%s.model is missing. Set it to the name of a model that the endpoint serves." $path) -}}
{{- end -}}
{{- if and .values.secretKey (not .values.existingSecret) -}}
  {{- fail (printf "%s.secretKey names an entry of a Secret. Set %s.existingSecret to that Secret's name." $path $path) -}}
{{- end -}}
{{- end }}
