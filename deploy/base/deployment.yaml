apiVersion: apps/v1
kind: Deployment
metadata:
  name: flux-radius-controller
  namespace: flux-system
  labels:
    app.kubernetes.io/name: flux-radius-controller
spec:
  # One leads, and any other waits to take over.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: flux-radius-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: flux-radius-controller
        # A shard's pods have a name of their own and this label, which the components select.
        app.kubernetes.io/component: flux-radius-controller
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '8080'
    spec:
      serviceAccountName: flux-radius-controller
      # As for Flux's appliers: a full node must not evict what would deploy the fix.
      priorityClassName: system-cluster-critical
      # Above --graceful-shutdown-timeout (45s) and the flush of events after it (5s).
      terminationGracePeriodSeconds: 60
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          # A placeholder: name yours with `images` in an overlay.
          image: flux-radius-controller
          imagePullPolicy: IfNotPresent
          args:
            - --events-addr=http://notification-controller.flux-system.svc.cluster.local./
            - --log-level=info
            - --enable-leader-election
          env:
            - name: RUNTIME_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: http-prom
              containerPort: 8080
            - name: healthz
              containerPort: 9440
          # A large template keeps the event loop busy for longer than the default second.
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
          resources:
            requests:
              cpu: 100m
              memory: 512Mi
            limits:
              cpu: '2'
              # docs/limits.md has the sums behind this and the size of tmp.
              memory: 1536Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        # Artifacts, staged copies and Bicep's launcher, which is executed from here.
        - name: tmp
          emptyDir:
            sizeLimit: 8Gi
