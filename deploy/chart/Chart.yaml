apiVersion: v2
name: flux-radius
description: A Flux-style controller that runs Radius applications from Bicep files in Git
type: application
# `make generate` copies both from package.json.
version: 0.1.0
appVersion: 0.1.0
