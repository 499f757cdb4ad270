// Works out what deleting a release does to each of its resources, with the controller's own plan for a prune.
import { groupOf, type RadiusRelease } from '../../api/release.ts';
import { Inventory } from '../../pkg/deploy/inventory/inventory.ts';
import { planPrune, type PrunePlan } from '../../pkg/deploy/prune/plan-prune.ts';
import { foldId, isGroupId, shortId } from '../../pkg/radius/ids.ts';
import { connect } from '../../release/context.ts';
import type { Policies } from '../../release/policy/policies.ts';
import { prunePolicy } from '../../release/prune.ts';
import type { World } from '../../release/world.ts';
import { unlessForbidden } from '../diff/forbidden.ts';
import { policyHolds } from '../diff/holds.ts';

const MOST_LISTED = 20;

/** For a release whose policy deletes its resources. It only reads, and returns one message for each fate. */
export async function forecastDeletion(
  release: RadiusRelease,
  surroundings: Omit<World, 'compiler'>,
  signal: AbortSignal,
  policies?: Policies,
): Promise<string[]> {
  // Deleting renders nothing, so nothing asks for the compiler.
  const world = surroundings as World;
  const inventory = new Inventory(release.status?.inventory);
  const { ownership, ...context } = connect(release, world, { inventory, signal }).context;
  const artifacts = (release.status?.sources ?? []).map(
    ({ kind, namespace = '', name, revision, digest }) => ({
      kind,
      namespace,
      name,
      artifact: { url: '', revision, digest },
    }),
  );
  const plan = await planPrune(
    inventory.entries(),
    prunePolicy(release, { artifacts, policies }, world, signal),
    {
      ...context,
      // Few people may make these two checks. Either can only keep a resource, so without them no delete is hidden.
      authority: undefined,
      ownership: {
        ...ownership,
        radiusHolder: (id) => unlessForbidden(ownership.radiusHolder(id), () => undefined),
      },
    },
  );
  signal.throwIfAborted();
  const ids = inventory.entries().flatMap(({ id }) => (isGroupId(id) ? [] : id));
  const deletes = plan.waves.flat().map(({ id }) => ({ id, action: 'delete' as const }));
  const holds = policies ? policyHolds({ actions: [] }, deletes, policies, Date.now()) : [];
  return [...describeFates(ids, plan, groupOf(release)), ...some(holds)];
}

function describeFates(ids: string[], plan: PrunePlan, group: string): string[] {
  const among = (all: string[]): string[] => {
    const folded = new Set(all.map(foldId));
    return ids.filter((id) => folded.has(foldId(id)));
  };
  const deleted = among(plan.waves.flat().map(({ id }) => id));
  const gone = among(plan.gone);
  const orphans = plan.orphans.filter(({ id }) => !isGroupId(id));
  const decided = new Set([...deleted, ...gone, ...orphans.map(({ id }) => id)]);
  const undecided = ids.filter((id) => !decided.has(id));
  // A read that has failed here may succeed for the controller, and what it seems to hold up would then go at once.
  const unread = plan.failures.filter(({ reason }) => reason !== 'PruneHeld');
  const causes = [...new Set((unread.length > 0 ? unread : plan.failures).map(({ message }) => message))];

  const all = `its ${ids.length === 1 ? 'resource' : `${ids.length} resources`} in the Radius group ${group}`;
  const message = (fate: string, lines: string[], notes: string[] = []): string[] => {
    const subject = lines.length === ids.length ? all : `${lines.length} of ${all}`;
    return lines.length === 0 ? [] : [[`${subject} ${fate}:`, ...some(lines), ...some(notes)].join('\n')];
  };
  const name = (id: string): string => shortId(id, group);
  return [
    ...message('will be deleted', deleted.map(name)),
    ...message(
      unread.length > 0
        ? 'could not be checked from here, and may be deleted'
        : 'will be deleted later, and the release stays until then',
      undecided.map(name),
      causes,
    ),
    ...message(
      'will stay',
      orphans.map(({ id, cause }) => `${name(id)}: ${cause}`),
    ),
    ...message('cannot be found any more', gone.map(name)),
  ];
}

function some(lines: string[]): string[] {
  const more = lines.length - MOST_LISTED;
  return more > 0 ? [...lines.slice(0, MOST_LISTED), `and ${more} more`] : lines;
}
