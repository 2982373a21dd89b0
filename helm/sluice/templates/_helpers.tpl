{{- define "sluice.fullname" -}}
{{- ternary .Release.Name (printf "%s-sluice" .Release.Name) (contains "sluice" .Release.Name) | trunc 58 | trimSuffix "-" -}}
{{- end -}}

{{- define "sluice.selectorLabels" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "sluice.labels" -}}
{{ include "sluice.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{/* The name and key of the Secret that holds a token. Takes the root context and the token's name, as a list. */}}
{{- define "sluice.tokenSecret" -}}
{{- $root := first . -}}
{{- $token := get $root.Values.tokens (last .) -}}
{{- $token.existingSecret | default (dict "name" (include "sluice.fullname" $root) "key" (printf "%s-token" (last .))) | toYaml -}}
{{- end -}}

{{/* Every setting that comes from a Secret, with that Secret's name and key. */}}
{{- define "sluice.secretSettings" -}}
{{- $all := deepCopy .Values.secretSettings -}}
{{- range $name, $_ := .Values.tokens -}}
{{- $_ := set $all (printf "sluice.tokens.%s.secret" $name) (include "sluice.tokenSecret" (list $ $name) | fromYaml) -}}
{{- end -}}
{{- with .Values.postgresql -}}
{{- if or .existingSecret .password -}}
{{- $own := dict "name" (include "sluice.fullname" $) "key" "postgresql-password" -}}
{{- $_ := set $all "spring.datasource.password" (.existingSecret | default $own) -}}
{{- end -}}
{{- end -}}
{{- toYaml $all -}}
{{- end -}}

{{/* Sluice's application.yaml. */}}
{{- define "sluice.settings" -}}
{{- $sluice := dict "tokens" dict "allowed-targets" .Values.allowedTargets -}}
{{- range $name, $token := .Values.tokens -}}
{{- $_ := set $sluice.tokens $name (omit $token "existingSecret") -}}
{{- end -}}
{{- with .Values.pools -}}
{{- $_ := set $sluice "pools" . -}}
{{- end -}}
{{- $all := dict "sluice" $sluice -}}
{{- if .Values.postgresql.url -}}
{{- $_ := set $all "spring" (dict "datasource" (pick .Values.postgresql "url" "username")) -}}
{{- end -}}
{{- mustMergeOverwrite (deepCopy $all) .Values.settings | toYaml -}}
{{- end -}}
