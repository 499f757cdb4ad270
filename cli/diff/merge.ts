// What the cluster would hold once a release's file is applied.
import type { RadiusRelease } from '../../api/release.ts';
import { dig, digArray, digObject, type Json, type JsonObject } from '../../pkg/base/json/json.ts';
import { routeOf } from '../../release/remotes.ts';
import { locateField, type Manifest } from '../review/manifests.ts';

/** The fields that `suspend` and `rollback` set. */
const COMMAND_FIELDS = ['suspend', 'rollbackTo'];

export function afterApply(written: RadiusRelease, manifest: Manifest, live: RadiusRelease): RadiusRelease {
  const refuse = (field: string): never => {
    throw new Error(
      `${locateField(manifest, 'spec', field)}: ${field} is immutable, so the cluster would refuse this: give the release another name`,
    );
  };
  if (written.spec.group !== live.spec.group) refuse('group');
  if (routeOf(written) !== routeOf(live))
    refuse((written.spec.radius ?? live.spec.radius) ? 'radius' : 'kubeConfig');
  return { ...live, spec: { ...setByCommands(live as unknown as Json), ...written.spec } };
}

/** An applier removes only the fields that it has set itself, so these outlast a file that lacks them. */
export function setByCommands(live: Json): JsonObject {
  const appliers = digArray(live, 'metadata', 'managedFields').filter(
    (each) => dig(each, 'operation') === 'Apply',
  );
  const isApplied = (field: string): boolean =>
    appliers.some((each) => dig(each, 'fieldsV1', 'f:spec', `f:${field}`) !== undefined);
  return Object.fromEntries(
    Object.entries(digObject(live, 'spec')).filter(
      ([field]) => COMMAND_FIELDS.includes(field) && !isApplied(field),
    ),
  );
}

/** A Kustomization may substitute a variable that the cluster's release does not have, and `diff` cannot. */
export function variableWarnings(manifest: Manifest, live: RadiusRelease | undefined): string[] {
  const applied = JSON.stringify(live?.spec ?? {});
  const find = (value: Json, keys: string[]): string[] => {
    if (typeof value === 'object' && value !== null)
      return Object.entries(value).flatMap(([key, member]) => find(member, [...keys, key]));
    const [variable] = (typeof value === 'string' && /\$\{\w+[^}]*\}/.exec(value)) || [];
    return variable === undefined || applied.includes(JSON.stringify(variable).slice(1, -1))
      ? []
      : [
          `${locateField(manifest, ...keys)}: ${variable} is taken as text: if Flux substitutes it, pass the output of flux envsubst`,
        ];
  };
  return find(digObject(manifest.value, 'spec'), ['spec']);
}
