{{- /* deploy/base/deployment.yaml gives the reasons, and a test holds the two together. */ -}}
{{- $_ := required "the chart has new values: upgrade with --reset-then-reuse-values in place of --reuse-values" .Values.fluxNamespace }}
{{- range $shard := prepend (toStrings .Values.shards) "" }}
{{- $name := trimSuffix "-" (printf "flux-radius-controller-%s" $shard) }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    app.kubernetes.io/name: flux-radius-controller
    {{- if .Values.fluxLogs.enabled }}
    app.kubernetes.io/part-of: flux
    {{- end }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $name | quote }}
  template:
    metadata:
      labels:
        {{- $labels := dict "app.kubernetes.io/name" $name "app.kubernetes.io/component" "flux-radius-controller" }}
        {{- include "flux-radius.strings" (list .Values.podLabels $labels) | nindent 8 }}
      annotations:
        {{- $annotations := dict "prometheus.io/scrape" "true" "prometheus.io/port" "8080" }}
        {{- include "flux-radius.strings" (list $annotations .Values.podAnnotations) | nindent 8 }}
    spec:
      serviceAccountName: flux-radius-controller
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: manager
          image: {{ include "flux-radius.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- with .Values.eventsAddr }}
            - --events-addr={{ tpl . $ }}
            {{- end }}
            - --log-level={{ .Values.logLevel }}
            - --enable-leader-election
            {{- if .Values.trustedNamespaces }}
            - {{ printf "--trusted-namespaces=%s" (join "," .Values.trustedNamespaces) | quote }}
            {{- else if ne .Values.fluxNamespace "flux-system" }}
            {{- /* The controller's default would trust whoever creates a namespace called flux-system. */}}
            - --trusted-namespaces={{ list .Values.fluxNamespace .Release.Namespace | uniq | join "," }}
            {{- end }}
            {{- if $shard }}
            - --watch-label-selector=sharding.fluxcd.io/key={{ $shard }}
            {{- else if .Values.shards }}
            - --watch-label-selector=!sharding.fluxcd.io/key
            {{- end }}
            {{- with .Values.extraArgs }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http-prom
              containerPort: 8080
            - name: healthz
              containerPort: 9440
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: healthz
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: {{ .Values.tmpSizeLimit }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}
