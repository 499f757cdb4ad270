apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: allowed-registries }
spec:
  validations:
    # A patch of the pod can add containers, so those are checked too.
    - match: ['Applications.Core/containers/*']
      expression: |
        cel.bind(pod, resource.properties.?runtimes.?kubernetes.?pod.orValue({}),
          [[resource.properties.container], pod.?containers.orValue([]), pod.?initContainers.orValue([])]
            .all(list, list.all(each, !has(each.image) || ['registry.example.com/', 'ghcr.io/acme/'].exists(start, each.image.startsWith(start)))))
      message: Use an image from registry.example.com or ghcr.io/acme.
    - match: ['Applications.Core/containers/*']
      expression: '!resource.properties.?runtimes.?kubernetes.?base.hasValue()'
      message: A base manifest can hide an image. Use runtimes.kubernetes.pod instead.
    - match: ['Radius.Compute/containers/*']
      expression: |
        resource.properties.containers.all(name, cel.bind(each, resource.properties.containers[name],
          ['registry.example.com/', 'ghcr.io/acme/'].exists(start, each.image.startsWith(start))))
      message: Use an image from registry.example.com or ghcr.io/acme.
