import { parseAllDocuments } from 'yaml';
import { dig, isJsonObject, type Json, type JsonObject } from '../../pkg/base/json/json.ts';

const sourceRef = { kind: 'GitRepository', name: 'shop' };

/** The kinds that a fragment can be part of, in the order they are tried, with their required fields. */
const HOSTS: { apiVersion: string; kind: string; spec: JsonObject }[] = [
  {
    apiVersion: 'radius.contrib.fluxcd.io/v1alpha1',
    kind: 'RadiusRelease',
    spec: { sourceRef, interval: '10m', prune: true },
  },
  { apiVersion: 'radius.contrib.fluxcd.io/v1alpha1', kind: 'RadiusCredential', spec: { interval: '1h' } },
  {
    apiVersion: 'notification.toolkit.fluxcd.io/v1',
    kind: 'Receiver',
    spec: { type: 'generic', secretRef: { name: 'token' }, resources: [] },
  },
  {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    spec: { sourceRef, interval: '10m', prune: true },
  },
  {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    spec: { chartRef: { kind: 'OCIRepository', name: 'radius' }, interval: '10m' },
  },
  { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', spec: { project: 'default', destination: {} } },
];

/** Flux's variables, as in `${stage}`, get a value first. */
export function documentsOf(yaml: string): Json[] {
  return parseAllDocuments(yaml.replaceAll(/\$\{\w+\}/g, 'example')).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    return [document.toJS() as Json].filter((value) => value !== null);
  });
}

/** The document if it is a whole object, else the first kind whose spec has all its keys. */
export function asObject(document: Json, crds: Json[]): JsonObject | undefined {
  if (!isJsonObject(document)) return undefined;
  if ('apiVersion' in document && 'kind' in document) return document;
  const fragment = Object.keys(document).join() === 'spec' ? document.spec : document;
  if (!isJsonObject(fragment)) return undefined;
  const host = HOSTS.find(({ apiVersion, kind }) => {
    const fields = specFields(crds, apiVersion, kind);
    return Object.keys(fragment).every((key) => dig(fields, key) !== undefined);
  });
  return host && { ...host, metadata: { name: 'example' }, spec: { ...host.spec, ...fragment } };
}

function specFields(crds: Json[], apiVersion: string, kind: string): Json | undefined {
  const [group, version] = apiVersion.split('/');
  const crd = crds.find(
    (each) => dig(each, 'spec', 'group') === group && dig(each, 'spec', 'names', 'kind') === kind,
  );
  const versions = dig(crd, 'spec', 'versions');
  const served = Array.isArray(versions) ? versions.find((each) => dig(each, 'name') === version) : undefined;
  return dig(served, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'properties');
}

export const fragmentKinds = HOSTS.map(({ kind }) => kind);
