# For recipes that use AWS. Radius's chart also needs the value global.aws.irsa.enabled.
apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusCredential
metadata: { name: aws, namespace: flux-system }
spec:
  aws:
    irsa: { roleARN: 'arn:aws:iam::111122223333:role/radius' }
  interval: 1h
