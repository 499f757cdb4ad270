import type { RadiusRelease } from '../../api/release.ts';
import type { Targeting } from '../../api/target.ts';
import { SOURCE_KINDS, type SourceKind } from '../../pkg/flux/sources.ts';
import { type Json, parseJson } from '../../pkg/base/json/json.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import { releaseManifest } from './manifest.ts';

export interface TargetFlags {
  serviceAccount?: string;
  kubeconfigSecretRef?: string;
  radiusUrl?: string;
  radiusSecretRef?: string;
  radiusInsecure?: boolean;
}

export interface ReleaseFlags extends TargetFlags {
  resourceType?: string[];
  interval?: string;
  include?: string[];
  exclude?: string[];
  templateSource?: string[];
  group?: string;
  environment?: string;
  application?: string;
  parameter?: string[];
  parametersFrom?: string[];
  env?: string[];
  envFrom?: string[];
  retryInterval?: string;
  reconcileTimeout?: string;
  dependsOn?: string[];
  approvePlan?: string;
  prune?: boolean;
  retain?: string[];
  deletionPolicy?: string;
  takeOwnership?: boolean;
  label?: string[];
}

export interface CreateFlags extends ReleaseFlags {
  source: string;
  path: string;
  interval: string;
}

export function releaseFromFlags(name: string, namespace: string, flags: CreateFlags): RadiusRelease {
  return releaseManifest(
    { name, namespace, labels: labelsFromFlags(flags) },
    {
      sourceRef: sourceReference(flags.source, 'GitRepository'),
      path: insideSource(flags.path),
      ...fieldsFromFlags({ ...flags, prune: flags.prune ?? false }, 'GitRepository'),
    },
  );
}

export function labelsFromFlags({ label }: ReleaseFlags): Record<string, string> | undefined {
  return pairs('--label', label, String);
}

/** A field whose flag was not given is undefined. `defaultKind` is that of a source written without one. */
export function fieldsFromFlags(flags: ReleaseFlags, defaultKind: SourceKind): Record<string, unknown> {
  const { include, exclude, group, environment, application, retain, deletionPolicy, takeOwnership } = flags;
  return {
    include,
    exclude,
    templateSources: flags.templateSource?.map((text) => templateSource(text, defaultKind)),
    resourceTypes: flags.resourceType?.map(insideSource),
    group,
    environment,
    application,
    parameters: pairs('--parameter', flags.parameter, parameterValue),
    parametersFrom: flags.parametersFrom?.map(dataReference),
    env: pairs('--env', flags.env, String),
    envFrom: flags.envFrom?.map(dataReference),
    interval: duration('--interval', flags.interval),
    retryInterval: duration('--retry-interval', flags.retryInterval),
    timeout: duration('--reconcile-timeout', flags.reconcileTimeout),
    dependsOn: flags.dependsOn?.map(dependency),
    approvePlan: flags.approvePlan,
    prune: flags.prune,
    retain,
    deletionPolicy,
    takeOwnership,
    ...targetFromFlags(flags),
  };
}

export function targetFromFlags(flags: TargetFlags): Targeting['spec'] {
  const {
    kubeconfigSecretRef: cluster,
    radiusUrl: url,
    radiusSecretRef: name,
    radiusInsecure: insecure,
  } = flags;
  if (name !== undefined && url === undefined) throw new Error('--radius-secret-ref needs --radius-url');
  if (insecure && url === undefined) throw new Error('--radius-insecure needs --radius-url');
  return {
    serviceAccountName: flags.serviceAccount,
    kubeConfig: cluster === undefined ? undefined : { secretRef: { name: cluster } },
    radius:
      url === undefined ? undefined : { url, secretRef: name === undefined ? undefined : { name }, insecure },
  };
}

/** `[Kind/]name[.namespace]`. As in flux, the last dot starts the namespace. */
function sourceReference(
  text: string,
  defaultKind: SourceKind,
): { kind: string; name: string; namespace?: string } {
  const { kind, name } = kindAndName(text, [defaultKind, ...Object.keys(SOURCE_KINDS)]);
  const dot = name.lastIndexOf('.');
  return dot < 0 ? { kind, name } : { kind, name: name.slice(0, dot), namespace: name.slice(dot + 1) };
}

/** `[alias=]<source>[:path]`. */
function templateSource(text: string, defaultKind: SourceKind): object {
  const [, alias, source = '', path] = /^(?:([^=:]*)=)?([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  return { ...sourceReference(source, defaultKind), path: path && insideSource(path), alias };
}

/** `[Kind/][namespace/]name`. */
function dependency(text: string): { kind?: string; name?: string; namespace?: string } {
  const [, kind, namespace, name] =
    /^(?:(RadiusRelease|RadiusCredential)\/)?(?:([^/]*)\/)?(.*)$/s.exec(text) ?? [];
  return { kind, name, namespace };
}

function dataReference(text: string): { kind: string; name: string } {
  if (!text.includes('/'))
    throw new Error(`write ${JSON.stringify(text)} as Secret/<name> or ConfigMap/<name>`);
  return kindAndName(text, ['Secret', 'ConfigMap']);
}

/** The kind may be in any letter case, and defaults to the first. */
function kindAndName(text: string, kinds: string[]): { kind: string; name: string } {
  const [, written = kinds[0] ?? '', name = ''] = /^(?:([^/]*)\/)?(.*)$/s.exec(text) ?? [];
  return { kind: kinds.find((kind) => kind.toLowerCase() === written.toLowerCase()) ?? written, name };
}

function insideSource(path: string): string {
  if (path.split('/').includes('..'))
    throw new Error(`the path ${JSON.stringify(path)} must stay inside the source, without '..'`);
  return path;
}

export function duration(flag: string, text: string | undefined): string | undefined {
  try {
    if (text !== undefined && parseDuration(text) < 1000) throw new Error(`${text} is less than 1s`);
    return text;
  } catch (error) {
    throw new Error(`${flag}: ${errorMessage(error)}`, { cause: error });
  }
}

function pairs<T>(
  flag: string,
  texts: string[] | undefined,
  read: (value: string) => T,
): Record<string, T> | undefined {
  const entry = (text: string): [string, T] => {
    const equals = text.indexOf('=');
    if (equals < 1) throw new Error(`${flag}: write ${JSON.stringify(text)} as NAME=VALUE`);
    return [text.slice(0, equals), read(text.slice(equals + 1))];
  };
  return texts && Object.fromEntries(texts.map(entry));
}

/** JSON where it is JSON, else text. Bicep has no fractions, so `1.10` is text. */
function parameterValue(text: string): Json {
  try {
    const value = parseJson(text);
    return typeof value === 'number' && String(value) !== /^-?\d+$/.exec(text)?.[0] ? text : value;
  } catch {
    return text;
  }
}
