{{- if hasKey .Values.tokens .Values.test.token }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "sluice.fullname" . }}-test
  # Not Sluice's own labels, or the Service would send requests here.
  labels:
    app.kubernetes.io/name: sluice-test
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  securityContext: {{- toYaml .Values.podSecurityContext | nindent 4 }}
  {{- with .Values.imagePullSecrets }}
  imagePullSecrets: {{- toYaml . | nindent 4 }}
  {{- end }}
  containers:
    - name: lock
      image: {{ .Values.test.image | quote }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 32Mi}
      env:
        - name: URL
          value: http://{{ include "sluice.fullname" . }}:{{ .Values.service.port }}
        - name: TOKEN
          valueFrom:
            secretKeyRef: {{- include "sluice.tokenSecret" (list . .Values.test.token) | nindent 14 }}
      command:
        - sh
        - -euc
        - |
          lock() { curl -sS --fail-with-body --max-time 60 -H "Authorization: Bearer $TOKEN" "$@" "$URL/locks/helm-test"; }
          lease=`tr -dc a-z0-9 < /dev/urandom | head -c 32`
          lock --json "{\"lease\": \"$lease\", \"ttl\": \"10s\", \"wait\": \"15s\"}"
          lock -X DELETE -H "Lease-Id: $lease"
          echo " Took and released a lock."
{{- end }}
