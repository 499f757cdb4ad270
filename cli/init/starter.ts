import { groupPermission } from '../../release/grant.ts';
import { releaseManifest } from '../release/manifest.ts';
import type { Checkout } from './checkout.ts';
import { environmentNamespaces, environmentPermissions, type Model } from './environment.ts';
import type { Scaffold } from './scaffold.ts';
import { bicepFiles, STAGES } from './starter-files.ts';
import { type NewSource, withSource } from './with-source.ts';

/** The pods run in the namespace `<name>-prod-<name>`, which may have 63 characters. */
export const MAX_NAME_LENGTH = 28;

/** The types that hold data, in both of Radius's models. One slip in a template must not delete production's. */
export const DATA_STORES = [
  'Applications.Datastores/*/*',
  'Applications.Dapr/stateStores/*',
  'Radius.Data/*/*',
  'Radius.Compute/persistentVolumes/*',
];

export function checkApplicationName(name: string): void {
  if (/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(name) && name.length <= MAX_NAME_LENGTH) return;
  throw new Error(
    `${JSON.stringify(name)} cannot name an application: give --name up to ${MAX_NAME_LENGTH} lower-case letters, digits and hyphens, starting with a letter`,
  );
}

/** Each stage has a release, a Radius group and Kubernetes namespaces of its own. */
export function starter(
  source: NewSource,
  checkout: Checkout | undefined,
  model: Model = 'applications',
): Scaffold {
  const { name, namespace } = source;
  checkApplicationName(name);
  const releases = Object.keys(STAGES).map((stage) =>
    releaseManifest(
      { name: `${name}-${stage}`, namespace },
      {
        sourceRef: { kind: 'GitRepository', name },
        path: `./${checkout?.prefix ?? ''}${stage}`,
        interval: '10m',
        prune: true,
        retain: stage === 'prod' ? DATA_STORES : undefined,
      },
    ),
  );
  return withSource(source, checkout, {
    files: bicepFiles(name, model),
    releases,
    added: ['bicepconfig.json', 'bicep', ...Object.keys(STAGES), 'flux'],
    namespaces: environmentNamespaces(
      model,
      releases.map(({ metadata }) => metadata.name),
    ),
    permissions: releases.flatMap(({ metadata }) => [
      groupPermission('deploy', metadata.name),
      ...environmentPermissions(metadata.name),
    ]),
  });
}
