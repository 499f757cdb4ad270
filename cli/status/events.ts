import type { Command } from 'commander';
import { RADIUS_POLICY, RADIUS_RELEASE } from '../../api/names.ts';
import { type RadiusRelease, sourcesOf } from '../../api/release.ts';
import type { Selection } from '../../pkg/kube/client.ts';
import { EVENT, type KubeObject } from '../../pkg/kube/objects.ts';
import type { ObjectEvent, ObjectReference } from '../../pkg/runtime/event-recorder.ts';
import { type Cluster, withCluster } from '../cluster.ts';
import { type Columns, Listing, type ListingOptions } from '../listing.ts';
import { log, print } from '../output.ts';
import { watchChanges } from '../watch.ts';

export interface EventsFlags extends ListingOptions {
  for?: string;
  types?: string[];
}

interface KubeEvent extends KubeObject, Partial<ObjectEvent> {
  involvedObject: ObjectReference;
  count?: number;
  firstTimestamp?: string | null;
  lastTimestamp?: string | null;
}

interface Sighting {
  count: number;
  firstSeen: string;
  lastSeen: string;
}

interface Summary extends Sighting {
  namespace: string;
  type: string;
  reason: string;
  object: string;
  message: string;
}

const COLUMNS: Columns<Summary> = {
  'LAST SEEN': (summary) => describeSighting(summary, Date.now()),
  TYPE: ({ type }) => type,
  REASON: ({ reason }) => reason,
  OBJECT: ({ object }) => object,
  MESSAGE: ({ message }) => message,
};

export async function showEvents(
  command: Command,
  named: string | undefined,
  flags: EventsFlags,
): Promise<void> {
  const name = named ?? releaseNameIn(flags.for);
  if (name !== undefined && flags.allNamespaces)
    throw new Error('a release is in one namespace: pass -n instead of --all-namespaces');
  const isWanted = typeFilter(flags.types);
  const listing = new Listing(COLUMNS, flags);
  const wanted = (events: KubeEvent[]): Summary[] => events.map(summarise).filter(isWanted);

  await withCluster(command, async (given) => {
    // Kubernetes keeps the events of a cluster-wide object in this namespace.
    const cluster = given.kind === RADIUS_POLICY ? { ...given, namespace: 'default' } : given;
    const selections = await selectionsFor(cluster, name, flags);
    const lists = await Promise.all(
      selections.map((selection) => cluster.kube.list<KubeEvent>(EVENT, selection, cluster.signal)),
    );
    const listed = lists.flatMap(({ items }) => items).sort(byTime);
    const summaries = wanted(listed);
    if (summaries.length > 0 || flags.output || flags.watch) print(listing.format(summaries));
    else log.failure(`no events found in ${flags.allNamespaces ? 'any' : cluster.namespace} namespace`);
    if (!flags.watch) return;
    const onChange = (event: KubeEvent): void => print(listing.format(wanted([event])));
    await watchChanges(command, cluster, { kind: EVENT, selections, listed, onChange });
  });
}

/** As in `5m`, or `10s (x3 over 5m)`. */
export function describeSighting({ count, firstSeen, lastSeen }: Sighting, now: number): string {
  const age = (time: string): string => {
    const seconds = Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
    const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
    const [unit, size] = units.find(([, each]) => seconds >= 2 * each) ?? ['s', 1];
    return `${Math.floor(seconds / size)}${unit}`;
  };
  return count > 1 ? `${age(lastSeen)} (x${count} over ${age(firstSeen)})` : age(lastSeen);
}

/** The events of one release come with those of its sources. They outlive the release. */
async function selectionsFor(
  { kube, kind: { kind }, namespace, signal }: Cluster,
  name: string | undefined,
  { allNamespaces }: EventsFlags,
): Promise<Selection[]> {
  if (name === undefined)
    return [
      { namespace: allNamespaces ? undefined : namespace, fieldSelector: `involvedObject.kind=${kind}` },
    ];
  const release =
    kind === RADIUS_RELEASE.kind &&
    (await kube.get<RadiusRelease>(RADIUS_RELEASE, { namespace, name }, signal));
  return [{ kind, namespace, name }, ...(release ? sourcesOf(release) : [])].map((object) => ({
    namespace: object.namespace,
    fieldSelector: `involvedObject.kind=${object.kind},involvedObject.name=${object.name}`,
  }));
}

function releaseNameIn(reference: string | undefined): string | undefined {
  if (reference === undefined) return undefined;
  const [, name] = /^RadiusRelease\/(.+)$/i.exec(reference) ?? [];
  if (name === undefined)
    throw new Error('--for takes RadiusRelease/<name>; flux events has the other kinds');
  return name;
}

function typeFilter(written: string[] = ['Normal', 'Warning']): (summary: Summary) => boolean {
  const types = written.map((type) => type.toLowerCase());
  if (types.some((type) => type !== 'normal' && type !== 'warning'))
    throw new Error('--types takes Normal, Warning or both');
  return ({ type }) => types.includes(type.toLowerCase());
}

/** Times are in whole seconds. Within one, the order of writing decides. */
function byTime(a: KubeEvent, b: KubeEvent): number {
  const written = ({ metadata }: KubeEvent): number => Number(metadata.resourceVersion);
  return summarise(a).lastSeen.localeCompare(summarise(b).lastSeen) || written(a) - written(b);
}

function summarise({ metadata, involvedObject, ...event }: KubeEvent): Summary {
  const firstSeen = event.firstTimestamp ?? metadata.creationTimestamp ?? '';
  return {
    namespace: metadata.namespace ?? '',
    object: `${involvedObject.kind}/${involvedObject.name}`,
    type: event.type ?? 'Normal',
    reason: event.reason ?? '',
    message: event.message ?? '',
    count: event.count ?? 1,
    firstSeen,
    lastSeen: event.lastTimestamp ?? firstSeen,
  };
}
