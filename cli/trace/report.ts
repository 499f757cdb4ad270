import { groupOf, readyCondition, runningVersion } from '../../api/release.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import { oneLine } from '../output.ts';
import { describeHold, describeSource, type SourceState, sourceStates } from '../status/running.ts';
import type { Holder } from './holders.ts';
import type { Link } from './lineage.ts';

export interface Trace {
  /** The Kubernetes object that was asked for, and then its owners. */
  objects: string[];
  resource?: {
    id: string;
    /** As `file:line:column`, in the revision that was rendered last. */
    location?: string;
    /** The parameter files that declare it, or last did. */
    files?: string[];
    departing?: boolean;
  };
  release: {
    namespace: string;
    name: string;
    ready: string;
    message: string;
    suspended: boolean;
    version?: number;
    hold?: string;
    kustomization?: string;
  };
  sources: SourceState[];
  originRevision?: string;
}

export function traceOf({ release, entry }: Holder, links: Link[]): Trace {
  const { metadata, spec, status } = release;
  const ready = readyCondition(release);
  const [namespace, name] = ['namespace', 'name'].map(
    (part) => metadata.labels?.[`kustomize.toolkit.fluxcd.io/${part}`],
  );
  return {
    objects: links.map((link) => [link.kind, link.namespace, link.name].filter(Boolean).join('/')),
    resource: entry && {
      id: entry.id,
      location: status?.locations?.[shortId(entry.id, groupOf(release))],
      files: entry.files,
      departing: entry.departing,
    },
    release: {
      namespace: metadata.namespace,
      name: metadata.name,
      ready: ready?.status ?? 'Unknown',
      message: ready?.message ?? '',
      suspended: spec.suspend ?? false,
      version: runningVersion(release),
      hold: describeHold(release),
      kustomization: name && objectKey({ namespace, name }),
    },
    sources: sourceStates(release),
    originRevision: status?.lastAppliedOriginRevision,
  };
}

export function formatTrace({ objects, resource, release, sources, originRevision }: Trace): string {
  const fields: [string, string | undefined][] = [
    ...objects.map((object, index): [string, string] => [index === 0 ? 'Object' : 'Owned by', object]),
    ['Resource', resource?.id],
    ['Declared at', resource?.departing ? 'no longer declared' : resource?.location],
    ['Deployed by', resource?.files?.join(', ')],
    ['Release', objectKey(release) + (release.suspended ? ' (suspended)' : '')],
    ['Ready', `${release.ready}: ${release.message}`],
    ['Version', release.version === undefined ? undefined : String(release.version)],
    ['Rollback', release.hold],
    ['Kustomization', release.kustomization],
    ...sources.map((source): [string, string] => ['Source', `${source.name} (${describeSource(source)})`]),
    ['Built from', originRevision],
  ];
  const width = Math.max(...fields.map(([label]) => label.length)) + 2;
  return fields
    .map(([label, value]) => (value ? `${`${label}:`.padEnd(width)}${oneLine(value)}\n` : ''))
    .join('');
}
