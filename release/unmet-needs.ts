// What an object's account lacks for all that the object has deployed. The controller finds that one denial at a time.
import type { RadiusCredential } from '../api/credential.ts';
import { groupOf, isRelease, type RadiusRelease, sourcesOf } from '../api/release.ts';
import type { ResourceStep } from '../pkg/arm/expand.ts';
import { digObject } from '../pkg/base/json/json.ts';
import { authorizeChange, authorizeResource } from '../pkg/deploy/access/access.ts';
import { parseObjectId } from '../pkg/kube/object-id.ts';
import { Observer } from '../pkg/radius/observer.ts';
import { parseResourceId } from '../pkg/radius/ids.ts';
import { authorityOf, authorizeCredential, needForSource, OBJECT_VERBS, type Setting } from './authority.ts';
import { authorizeRelease, objectStoreOf } from './context.ts';
import { type Need, noteIn, notingAuthority } from './denial.ts';
import { routeOf } from './remotes.ts';

/**
 * Adds to `needs`, which keeps what was found before any error. It renders nothing: the inventory and Radius's records
 * stand in for the templates, so it misses what a template only reads, and what has not been deployed yet.
 * It never contacts a Radius elsewhere.
 */
export async function findUnmetNeeds(
  object: RadiusRelease | RadiusCredential,
  setting: Setting,
  needs: Need[],
  signal: AbortSignal,
): Promise<void> {
  if (!isRelease(object)) return authorizeCredential(object, setting, signal).catch(noteIn(needs));
  const group = groupOf(object);
  const real = authorityOf(object, setting, signal, { group, objects: objectStoreOf(object, setting) });
  if (real === undefined) return;
  const authority = notingAuthority(real, needs);
  await authorizeRelease(object, { authority, group });
  for (const source of sourcesOf(object)) {
    const need = await needForSource(object, source, setting, signal);
    if (need) needs.push(need);
  }

  const { entries = [], handOffs = [] } = object.status?.inventory ?? {};
  if (handOffs.length > 0) await authority.demandOnGroup('administer', group, "Radius's engine");
  const observer = new Observer(setting.radius, signal);
  const context = { authority, group, observer, propertiesOf: () => Promise.resolve(undefined) };
  for (const { id, apiVersion } of entries) {
    await authorizeChange(id, context);
    // A tenant chooses where that leads, and this runs on an administrator's machine.
    if (routeOf(object) !== '') continue;
    if (parseObjectId(id)) {
      for (const verb of OBJECT_VERBS) await authority.demandOnObject({ id, apiVersion }, verb, id);
    } else if (parseResourceId(id)) {
      const { status, ...properties } = digObject(
        (await observer.read(id, apiVersion))?.record,
        'properties',
      );
      await authorizeResource({ id, apiVersion } as ResourceStep, { properties }, true, context);
    }
  }
}
