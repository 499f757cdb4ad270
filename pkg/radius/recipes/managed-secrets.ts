// Radius keeps the secret outputs of a recipe in a resource of their own, which it writes and deletes without waiting for it.
import { hash } from 'node:crypto';
import { digString, type JsonObject } from '../../base/json/json.ts';
import type { Address, LiveResource } from '../api.ts';
import { foldedName, foldId, idOf, parseResourceId, resourceId, shortId, traitsOf } from '../ids.ts';
import type { Observer } from '../observer.ts';
import { managedOutputs } from './outputs.ts';
import { isFailedState, isFinalState, poll, provisioningState } from '../polling.ts';
import { SECRETS_TYPE } from '../resource-types/traits.ts';
import { ownerOf } from '../tags.ts';

const API_VERSION = '2025-08-01-preview';
const LONGEST_NAME = 63;

/** Where the secret of a resource would be. Its record does not say after a failed update. */
export function managedSecretAddress(owner: string): Address {
  const suffix = `${hash('sha256', foldId(owner)).slice(0, 8)}-secrets`;
  const trim = (text: string): string => text.replace(/^-+|-+$/g, '');
  const label = trim(foldedName(owner).replace(/[^a-z0-9-]/gu, '-'));
  const name = trim(`${trim(label.slice(0, LONGEST_NAME - suffix.length - 1))}-${suffix}`);
  const group = parseResourceId(owner)?.group ?? '';
  return { id: resourceId({ group, type: SECRETS_TYPE, name }), apiVersion: API_VERSION };
}

/** The secret that a resource's last deployment has made, if it has made one. */
export function managedSecretOf(owner: string, record: JsonObject | undefined): Address | undefined {
  const name = digString(record, 'properties', 'secrets', 'name');
  const secret = name === undefined ? undefined : managedSecretAddress(owner);
  return secret && foldedName(secret.id) === name ? secret : undefined;
}

/** What is wrong with a managed secret, as its owner's fault. Undefined while it is sound, or on its way. */
export function secretFault({ id }: Address, live: LiveResource | undefined): string | undefined {
  if (live === undefined) return `its secret ${shortId(id)} does not exist`;
  return isFailedState(provisioningState(live.record))
    ? `its secret ${shortId(id)} has failed: give the environment a working recipe for ${SECRETS_TYPE}`
    : undefined;
}

/** Reads the secret once Radius has no more work on it. */
export async function readSettled(
  { id, apiVersion }: Address,
  observer: Observer,
  until: AbortSignal,
): Promise<LiveResource | undefined> {
  const look = async (): Promise<{ live: LiveResource | undefined } | undefined> => {
    observer.forget(id);
    const live = await observer.read(id, apiVersion);
    return isFinalState(provisioningState(live?.record)) ? { live } : undefined;
  };
  return ((await look()) ?? (await poll(look, AbortSignal.any([observer.signal, until])))).live;
}

/** A managed secret that has failed and has made nothing. Radius cannot delete one that never had a recipe. */
export function isFailedAndEmpty(record: JsonObject): boolean {
  const id = idOf(record);
  return (
    traitsOf(id).role === 'secret' &&
    /(^|-)[0-9a-f]{8}-secrets$/.test(foldedName(id)) &&
    ownerOf(record) === undefined &&
    isFailedState(provisioningState(record)) &&
    managedOutputs(record).length === 0
  );
}
