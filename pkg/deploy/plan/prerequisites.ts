// What has to exist before a release's writes, although no file declares it.
import type { Address } from '../../radius/api.ts';
import { DEFAULT_PACK, usesDefaultPack } from '../../radius/default-pack.ts';
import { CORE_API_VERSION, foldId, groupId, parseResourceId } from '../../radius/ids.ts';
import { ownerOf, withOwnerTag } from '../../radius/tags.ts';
import type { Context } from './context.ts';
import type { Delegate, Plan, Prepare, Write } from './plan.ts';

export function groupAddress(group: string): Address {
  return { id: groupId(group), apiVersion: CORE_API_VERSION };
}

export async function planPrerequisites(
  actions: (Write | Delegate)[],
  context: Context,
): Promise<{ prepare: Prepare[]; ownsGroup: Plan['ownsGroup'] }> {
  const { observer, inventory, ownership, group } = context;
  const mayBeFirst = (action: Write | Delegate): boolean =>
    action.kind === 'delegate' || !action.assessment.live || !inventory.get(action.id);
  const needsPack = ({ kind, assessment }: Write | Delegate): boolean =>
    kind === 'delegate' ? assessment.needsDefaultPack : usesDefaultPack(assessment.body ?? {});

  const needed: Prepare[] = [];
  let ownsGroup: Plan['ownsGroup'];
  if (actions.some(mayBeFirst) && !isInOthersGroup(context)) {
    const address = groupAddress(group);
    const live = await observer.read(address.id, address.apiVersion);
    ownsGroup = live === undefined || ownerOf(live.record) === ownership.owner;
    needed.push({ kind: 'prepare', ...address, body: withOwnerTag({ location: 'global' }, ownership.owner) });
  }
  if (actions.some(needsPack)) {
    const { id, apiVersion, body } = DEFAULT_PACK;
    needed.push(
      { kind: 'prepare', ...groupAddress(DEFAULT_PACK.group), body: { location: 'global' } },
      { kind: 'prepare', id, apiVersion, body },
    );
  }

  const prepare: Prepare[] = [];
  for (const action of needed) {
    const isPlanned = prepare.some(({ id }) => foldId(id) === foldId(action.id));
    if (!isPlanned && !(await observer.read(action.id, action.apiVersion))) prepare.push(action);
  }
  return { prepare, ownsGroup };
}

/** Another owner's record shows that the group exists. With no record of its own there, this release did not make it. */
function isInOthersGroup({ observer, inventory, ownership, group }: Context): boolean {
  const owners = [...observer.recordsRead].flatMap(([id, record]) =>
    parseResourceId(id)?.group === foldId(group) ? [ownerOf(record)] : [],
  );
  return owners.length > 0 && !owners.includes(ownership.owner) && !inventory.get(groupId(group));
}
