{{- if contains "password=" .Values.postgresql.url }}
{{- fail "postgresql.url would show its password in a ConfigMap. Set postgresql.existingSecret or postgresql.password instead." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sluice.fullname" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
data:
  application.yaml: |
    {{- include "sluice.settings" . | nindent 4 }}
