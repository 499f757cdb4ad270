apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: resource-limits }
spec:
  validations:
    # This type has no field for limits. They go in a patch of the pod, for the container with the resource's name.
    - match: ['Applications.Core/containers/*']
      expression: |
        cel.bind(patches, resource.properties.?runtimes.?kubernetes.?pod.?containers.orValue([]),
          patches.exists(each, each.name == resource.name.lowerAscii()) &&
          patches.all(each, each.?resources.?limits.?memory.hasValue()))
      message: Set resources.limits.memory for each container in runtimes.kubernetes.pod.containers.
    - match: ['Radius.Compute/containers/*']
      expression: |
        resource.properties.containers.all(name,
          resource.properties.containers[name].?resources.?limits.?memoryInMib.orValue(0) > 0)
      message: Set resources.limits.memoryInMib for each container.
