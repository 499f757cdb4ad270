import { RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from '../../api/names.ts';
import { FLUX_SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { dig, type Json, type JsonObject } from '../../pkg/base/json/json.ts';
import { hasStatus } from '../../pkg/kube/client.ts';
import { CRD, type KubeObject, type ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from '../cluster.ts';
import { notInstalled } from '../release/find.ts';
import { type Finding, finding } from './finding.ts';

/** Each has a list of objects whose kind must be one that its schema names. */
export const NOTIFICATION_KINDS = [
  {
    apiVersion: 'notification.toolkit.fluxcd.io/v1beta3',
    kind: 'Alert',
    plural: 'alerts',
    list: 'eventSources',
  },
  {
    apiVersion: 'notification.toolkit.fluxcd.io/v1',
    kind: 'Receiver',
    plural: 'receivers',
    list: 'resources',
  },
];

export interface Crd extends KubeObject {
  spec: { versions: { name: string; served: boolean; schema: { openAPIV3Schema: JsonObject } }[] };
}

/** Whether the cluster has any of Flux's sources, in any version. */
export async function hasFlux({ kube, signal }: Cluster): Promise<boolean> {
  const [group = ''] = FLUX_SOURCE_KINDS.GitRepository.apiVersion.split('/');
  try {
    await kube.request({ method: 'GET', path: `/apis/${group}`, signal });
    return true;
  } catch (error) {
    if (hasStatus(error, 404)) return false;
    throw error;
  }
}

export function checkSourceCrds(cluster: Cluster): Promise<Finding[]> {
  return Promise.all(
    Object.values(FLUX_SOURCE_KINDS).map(async (kind) => {
      if (await servedSchema(cluster, kind)) return served(kind);
      return kind === FLUX_SOURCE_KINDS.GitRepository
        ? finding('failure', `${versionedName(kind)} is missing: run flux install`)
        : finding('warning', `${versionedName(kind)} is missing, so no release can use that kind of source`);
    }),
  );
}

export function checkOwnCrds(cluster: Cluster): Promise<Finding[]> {
  return Promise.all(
    [RADIUS_RELEASE, RADIUS_CREDENTIAL, RADIUS_POLICY].map(async (kind) => {
      if (await servedSchema(cluster, kind)) return served(kind);
      // Releases work without it, and an installation from before policies does not have it.
      return finding(kind === RADIUS_POLICY ? 'warning' : 'failure', notInstalled(kind));
    }),
  );
}

export function checkNotificationCrds(cluster: Cluster): Promise<Finding[]> {
  return Promise.all(
    NOTIFICATION_KINDS.map(async (kind) => judgePatch(kind, await servedSchema(cluster, kind))),
  );
}

export function judgePatch(
  { kind, list }: { kind: string; list: string },
  schema: JsonObject | undefined,
): Finding {
  if (schema === undefined)
    return finding('warning', `there are no ${kind}s without notification-controller`);
  const kinds = allowedKinds({ list }, schema);
  return kinds === undefined || kinds.includes(RADIUS_RELEASE.kind)
    ? finding('success', `${kind}s can name a RadiusRelease`)
    : finding('warning', `${kind}s cannot name a RadiusRelease until their CRD has the patch in deploy/flux`);
}

export function kindEnumPath({ list }: { list: string }): string[] {
  return ['properties', 'spec', 'properties', list, 'items', 'properties', 'kind', 'enum'];
}

/** Undefined if the schema allows any kind. */
export function allowedKinds(kind: { list: string }, schema: JsonObject): Json[] | undefined {
  const kinds = dig(schema, ...kindEnumPath(kind));
  return Array.isArray(kinds) ? kinds : undefined;
}

async function servedSchema({ kube, signal }: Cluster, kind: ResourceKind): Promise<JsonObject | undefined> {
  const [name = '', version] = versionedName(kind).split('/');
  const crd = await kube.get<Crd>(CRD, { name }, signal);
  return crd?.spec.versions.find((each) => each.name === version && each.served)?.schema.openAPIV3Schema;
}

function served(kind: ResourceKind): Finding {
  return finding('success', versionedName(kind));
}

function versionedName({ plural, apiVersion }: ResourceKind): string {
  return `${plural}.${apiVersion}`;
}
