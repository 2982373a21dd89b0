{{- $installed := (lookup "v1" "Secret" .Release.Namespace (include "sluice.fullname" .)).data | default dict }}
{{- $data := dict }}
{{- range $name, $token := .Values.tokens }}
{{- if not $token.existingSecret }}
{{- $key := printf "%s-token" $name }}
{{- $_ := set $data $key (get $installed $key | default (randAlphaNum 43 | b64enc)) }}
{{- end }}
{{- end }}
{{- with .Values.postgresql.password }}
{{- $_ := set $data "postgresql-password" (b64enc .) }}
{{- end }}
{{- if $data }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "sluice.fullname" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
data: {{- toYaml $data | nindent 2 }}
{{- end }}
