- op: add
  path: /metadata/labels/app.kubernetes.io~1part-of
  value: flux
