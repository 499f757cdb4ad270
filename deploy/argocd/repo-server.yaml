apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
        # Named first so that it stays first, where `kubectl logs` and JSON patches look for it.
        - name: argocd-repo-server
        - name: flux-radius
          # A placeholder: name yours with `images`.
          image: flux-radius-controller
          imagePullPolicy: IfNotPresent
          command: [/var/run/argocd/argocd-cmp-server]
          resources:
            requests: { cpu: 50m, memory: 256Mi }
          securityContext:
            runAsNonRoot: true
            # Argo CD's own user, which must be able to open the plugin's socket.
            runAsUser: 999
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: var-files, mountPath: /var/run/argocd }
            - { name: plugins, mountPath: /home/argocd/cmp-server/plugins }
            # Not the repo server's, which holds the checkouts of every Application.
            - { name: flux-radius-tmp, mountPath: /tmp }
      volumes:
        - name: flux-radius-tmp
          emptyDir: {}
