import type { Command } from 'commander';
import { SUSPEND_REASON } from '../../api/names.ts';
import { isRelease, readyCondition, runningVersion, sourceKey, sourceName } from '../../api/release.ts';
import type { SourceRevision } from '../../api/release-status.ts';
import { type KubeObject, objectKey, type ObjectName } from '../../pkg/kube/objects.ts';
import type { Condition } from '../../pkg/runtime/conditions.ts';
import { withCluster } from '../cluster.ts';
import type { DataFormat } from '../flags.ts';
import { type Columns, Listing, type ListingOptions, shortHashes, type View } from '../listing.ts';
import { log, print } from '../output.ts';
import { watchChanges } from '../watch.ts';
import { listObjects, type Managed, notFound, scopeOf } from '../release/find.ts';
import { POLICY_VIEW } from './policy-view.ts';
import { appliedSources, namedRevisions } from './running.ts';

export interface GetFlags extends Omit<ListingOptions, 'output'> {
  output?: DataFormat | 'wide';
  labelSelector?: string;
  statusSelector?: string;
  showSource?: boolean;
  kind?: string;
}

interface Summary {
  namespace: string;
  name: string;
  source?: string;
  revision?: string;
  /** Those of what was healthy last, `sourceRef` first. */
  sources?: SourceRevision[];
  version?: number;
  rollbackTo?: number;
  suspended: boolean;
  suspendReason?: string;
  ready: string;
  reason: string;
  message: string;
}

type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

export function getObjects(command: Command, name: string | undefined, flags: GetFlags): Promise<void> {
  return flags.kind === 'policy'
    ? showObjects(command, name, { ...flags, allNamespaces: false }, POLICY_VIEW)
    : showObjects(command, name, flags, { summarise, columns: columns(flags) });
}

async function showObjects<T extends WithConditions, Row extends ObjectName>(
  command: Command,
  name: string | undefined,
  flags: GetFlags,
  view: View<T, Row>,
): Promise<void> {
  const isSelected = statusFilter(flags.statusSelector);
  const output = flags.output === 'wide' ? undefined : flags.output;
  const listing = new Listing(view.columns, { ...flags, output });
  const printed = new Map<string, string>();
  // Most writes to a status change nothing that is shown.
  const isNews = (summary: Row): boolean => {
    const [before, now] = [printed.get(objectKey(summary)), JSON.stringify(summary)];
    printed.set(objectKey(summary), now);
    return before !== now;
  };
  const show = (objects: T[]): void =>
    print(
      listing.format(
        objects.filter((each) => isNews(view.summarise(each)) && isSelected(each)).map(view.summarise),
      ),
    );

  await withCluster(command, async (cluster) => {
    const selection = {
      namespace: scopeOf(cluster, flags.allNamespaces),
      labelSelector: flags.labelSelector,
      fieldSelector: name === undefined ? undefined : `metadata.name=${name}`,
    };
    const listed = await listObjects<T>(cluster, selection);
    const mayBeEmpty = flags.watch ?? (output !== undefined && name === undefined);
    if (listed.length === 0 && !mayBeEmpty) throw notFound(cluster.kind, selection.namespace, name);
    show(listed);
    if (!flags.watch) return;
    await watchChanges(command, cluster, {
      kind: cluster.kind,
      selections: [selection],
      listed,
      onChange: (object) => show([object]),
      onDelete: ({ metadata }) => {
        printed.delete(objectKey(metadata));
        log.warning(
          `${cluster.kind.kind} ${metadata.namespace ? objectKey(metadata) : metadata.name} has gone`,
        );
      },
    });
  });
}

/** Reads `type=status` or `type!=status`, in any letter case. */
export function statusFilter(selector: string | undefined): (release: WithConditions) => boolean {
  if (selector === undefined) return () => true;
  const [, type, operator, status] = /^(\w+)(!?=)(\w+)$/.exec(selector.toLowerCase()) ?? [];
  if (operator === undefined)
    throw new Error(`--status-selector: write ${JSON.stringify(selector)} like ready=false or ready!=true`);
  return (release) => {
    const condition = release.status?.conditions?.find((each) => each.type.toLowerCase() === type);
    return (condition?.status.toLowerCase() === status) === (operator === '=');
  };
}

function summarise(release: Managed): Summary {
  const { metadata, spec } = release;
  const ready = readyCondition(release);
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    ...(isRelease(release) && {
      source: sourceKey(sourceName(release, release.spec.sourceRef)),
      revision: appliedSources(release)[0]?.revision ?? release.status?.lastAppliedRevision ?? '',
      sources: appliedSources(release),
      version: runningVersion(release),
      rollbackTo: release.spec.rollbackTo,
    }),
    suspended: spec.suspend ?? false,
    suspendReason: spec.suspend ? metadata.annotations?.[SUSPEND_REASON] : undefined,
    ready: ready?.status ?? 'False',
    reason: ready?.reason ?? '',
    message: ready?.message ?? 'waiting to be reconciled',
  };
}

function columns({ showSource, kind, output }: GetFlags): Columns<Summary> {
  const isWide = output === 'wide' && kind !== 'credential';
  return {
    NAME: ({ name }) => name,
    ...((showSource ?? isWide) && { SOURCE: ({ source = '' }) => source }),
    ...(kind !== 'credential' && { REVISION: ({ revision = '' }) => shortHashes(revision) }),
    ...(isWide && {
      TEMPLATES: ({ sources = [] }) => namedRevisions(sources.slice(1)),
      VERSION: ({ version }) => String(version ?? ''),
      HELD: ({ rollbackTo }) => (rollbackTo === undefined ? 'False' : 'True'),
    }),
    SUSPENDED: ({ suspended }) => (suspended ? 'True' : 'False'),
    READY: ({ ready }) => ready,
    MESSAGE: ({ message, suspendReason }) =>
      (suspendReason ? `Suspended: ${suspendReason}. ` : '') + shortHashes(message),
  };
}
