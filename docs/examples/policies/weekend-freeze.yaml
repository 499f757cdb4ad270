apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: weekend-freeze }
spec:
  groups: ['*-prod']
  freezes:
    # From Friday at 17:00 to Monday at 08:00.
    - { schedule: '0 17 * * FRI', duration: 63h, timeZone: Europe/Berlin }
