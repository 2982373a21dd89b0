{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "sluice.fullname" $ }}
  labels: {{- merge (include "sluice.labels" $ | fromYaml) $.Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "sluice.selectorLabels" $ | nindent 6 }}
  endpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ .interval }}
      {{- with .token }}
      {{- $token := get $.Values.tokens . | default (dict "scopes" list) }}
      {{- if or $token.pools (not (or (has "read" $token.scopes) (has "admin" $token.scopes))) }}
      {{- fail (printf "The ServiceMonitor needs a token that may read every pool. Set tokens.%s.scopes={read}, with no pools." .) }}
      {{- end }}
      authorization:
        credentials: {{- include "sluice.tokenSecret" (list $ .) | nindent 10 }}
      {{- end }}
{{- end }}
{{- end }}
