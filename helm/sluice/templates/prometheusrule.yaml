{{- if .Values.monitoring.alerts.enabled }}
{{- /* The Operator names a job after its Service. */}}
{{- $release := printf "namespace=%q, job=%q" .Release.Namespace (include "sluice.fullname" .) }}
{{- $rules := .Files.Get "alerts/sluice.yaml" | replace `job=~".+"` $release | replace "docs/runbook.md" .Values.monitoring.alerts.runbookUrl }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "sluice.fullname" . }}
  labels: {{- merge (include "sluice.labels" . | fromYaml) .Values.monitoring.labels | toYaml | nindent 4 }}
spec: {{- $rules | fromYaml | toYaml | nindent 2 }}
{{- end }}
