{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "sluice.fullname" $ }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "sluice.selectorLabels" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    - ports:
        - port: http
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: sluice-test
              app.kubernetes.io/instance: {{ $.Release.Name | quote }}
        {{- toYaml .from | nindent 8 }}
  {{- with .egress }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- end }}
