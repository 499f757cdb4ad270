// The environment that `init` writes, and what it needs of the cluster.
import { stringLiteral } from '../../pkg/bicep/text.ts';
import type { Permission } from '../../pkg/kube/access-review.ts';
import { type KubeObject, NAMESPACE } from '../../pkg/kube/objects.ts';
import { groupPermission } from '../../release/grant.ts';

/** Radius has two sets of types: `Applications.Core` with its kin, and `Radius.Core` with its own. */
export type Model = 'applications' | 'radius';

const OF_APPLICATIONS = `extension radius

param name string

@description('An application runs in the Kubernetes namespace <namespace>-<application>.')
param namespace string

resource env 'Applications.Core/environments@2023-10-01-preview' = {
  name: name
  properties: {
    compute: {
      kind: 'kubernetes'
      namespace: namespace
    }
  }
}
`;

const OF_RADIUS = `extension radius

param name string

@description('The Kubernetes namespace in which all its applications run. Radius needs it to exist.')
param namespace string

// Without recipePacks, it gets the default pack, which has the recipe for containers.
resource env 'Radius.Core/environments@2025-08-01-preview' = {
  name: name
  properties: {
    providers: {
      kubernetes: {
        namespace: namespace
      }
    }
  }
}
`;

export const ENVIRONMENTS: Record<Model, string> = { applications: OF_APPLICATIONS, radius: OF_RADIUS };

/**
 * Each environment has a namespace with the name of its release. Radius makes it in the old model, and demands it in
 * the new one. The template cannot declare it, since the controller's own rights do not cover Namespaces.
 */
export function environmentNamespaces(model: Model, releases: string[]): KubeObject[] {
  // Deleting it would delete the data stores in it, so no Kustomization may prune it.
  const annotations = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };
  const { apiVersion, kind } = NAMESPACE;
  return model === 'radius'
    ? releases.map((name) => ({ apiVersion, kind, metadata: { name, annotations } }))
    : [];
}

export function environmentParameters(template: string, name: string, namespace: string): string {
  return `using ${stringLiteral(template)}

param name = ${stringLiteral(name)}
param namespace = ${stringLiteral(namespace)}
`;
}

export function environmentPermissions(release: string): Permission[] {
  return [
    groupPermission('administer', release),
    { verb: 'create', group: 'apps', resource: 'deployments', namespace: release },
  ];
}
