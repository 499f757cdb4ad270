import { Secret, type Value } from '../../arm/value.ts';
import type { JsonObject } from '../../base/json/json.ts';
import type { Context } from './context.ts';
import { ownerOf } from '../../radius/tags.ts';
import { concealFields, secretTexts } from '../../secrets/redact.ts';

/** Marks the secure values that a release has written to a resource, which Radius returns like any other. */
export async function concealRecord(
  id: string,
  record: JsonObject,
  { inventory, ownership }: Context,
): Promise<Value> {
  const owner = ownerOf(record) ?? ownership.owner;
  const pointers =
    owner === ownership.owner ? inventory.get(id)?.secretFields : await ownership.secretFields(owner, id);
  return concealFields(record, pointers);
}

/** All that Radius could have quoted: the run's own secure values, and those of whatever it has read. */
export async function secretsSeen(context: Context): Promise<string[]> {
  const { observer, secrets } = context;
  const records = await Promise.all(
    // An owner that cannot be read must not hide the failure that is being reported.
    [...observer.recordsRead].map(([id, record]) => concealRecord(id, record, context).catch(() => null)),
  );
  return [...secrets, ...secretTexts([records, new Secret(observer.secretsRead)])];
}
