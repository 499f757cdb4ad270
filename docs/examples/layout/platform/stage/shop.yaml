# Where the shop's team works in this stage, and the repository that it does so from.
apiVersion: v1
kind: Namespace
metadata:
  name: shop-${stage}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: shop-params
  namespace: shop-${stage}
spec:
  url: https://git.example.com/shop-params.git
  ref: { branch: main }
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-${stage}
  namespace: flux-system
spec:
  sourceRef:
    kind: GitRepository
    name: shop-params
    namespace: shop-${stage}
  path: ./${stage}
  serviceAccountName: shop-${stage}
  decryption: { provider: sops, secretRef: { name: sops-age } }
  interval: 1h
  retryInterval: 1m
  prune: true
