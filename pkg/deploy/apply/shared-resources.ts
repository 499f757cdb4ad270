// Writes what several releases may need at the same moment: groups, the default recipe pack, and resource types.
import { Turns } from '../../base/turns.ts';
import { CORE_API_VERSION } from '../../radius/ids.ts';
import type { Prepare, Register } from '../plan/plan.ts';
import { blaming, planTypes } from '../plan/resource-types.ts';
import type { Applying } from './applying.ts';

/** Another release may get there first, and that serves as well. */
export async function createShared(action: Prepare, { round, writer, inputWatch }: Applying): Promise<void> {
  const { observer } = round;
  inputWatch.check();
  observer.forget(action.id);
  try {
    await writer.radius.put(action, action.body, undefined, observer.signal);
  } catch (error) {
    if (!(await observer.read(action.id, action.apiVersion))) throw error;
  }
}

/** Of releases that declare a new type at the same moment, one comes to own it and the others to use it. */
const registrations = new Turns();

export function registerType({ id, type }: Register, { round, writer, inputWatch }: Applying): Promise<void> {
  const { observer } = round;
  const { journal } = writer;
  return registrations.take(id, observer.signal, async () => {
    observer.forget(id);
    const [due] = await planTypes([type], round);
    if (due === undefined) return;

    const earlier = journal.get(id)?.addedVersions;
    const fresh = Object.keys(type.definition.apiVersions).filter((each) => !due.stored?.apiVersions[each]);
    const addedVersions = due.stored && !earlier ? undefined : [...new Set([...(earlier ?? []), ...fresh])];
    const address = { id, apiVersion: CORE_API_VERSION };
    journal.enter({ ...address, files: [type.path], addedVersions });
    await journal.save();
    inputWatch.check();
    await blaming(type, () =>
      writer.radius.put(address, { properties: type.definition }, undefined, observer.signal),
    );
    journal.report({ id, action: due.stored ? 'updated' : 'created' });
  });
}
