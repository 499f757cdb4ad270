# A pull request can replace the plugin's parameters, or name another plugin, in a file .argocd-source.yaml.
# This project is what keeps it to these two kinds in the namespace previews.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: previews
  namespace: argocd
spec:
  sourceRepos: [https://github.com/example/shop]
  destinations:
    - { server: https://kubernetes.default.svc, namespace: previews }
  clusterResourceWhitelist: []
  namespaceResourceWhitelist:
    - { group: '', kind: ConfigMap }
    - { group: radius.contrib.fluxcd.io, kind: RadiusRelease }
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop-previews
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - pullRequest:
        github:
          owner: example
          repo: shop
          labels: [preview]
          tokenRef: { secretName: github, key: token }
        requeueAfterSeconds: 120
  template:
    metadata:
      # The release, and so its Radius group, takes this name.
      name: shop-pr-{{.number}}
      finalizers: [resources-finalizer.argocd.argoproj.io]
    spec:
      project: previews
      source:
        repoURL: https://github.com/example/shop
        targetRevision: '{{.head_sha}}'
        path: preview
        plugin:
          name: flux-radius
          parameters:
            - name: prune
              string: 'true'
            - name: service-account
              string: previews
            - name: revision
              string: '{{.head_sha}}'
            - name: parameter
              map:
                preview: shop-pr-{{.number}}
                image: ghcr.io/example/shop:{{.head_sha}}
      destination:
        server: https://kubernetes.default.svc
        namespace: previews
      syncPolicy:
        automated: { prune: true, selfHeal: true }
