import type { RadiusCredential } from '../../api/credential.ts';
import { RADIUS_CREDENTIAL } from '../../api/names.ts';
import { authorizeCredential } from '../../release/authority.ts';
import { targetOf } from '../../release/world.ts';
import { digString } from '../../pkg/base/json/json.ts';
import { FINALIZER } from '../../pkg/flux/sources.ts';
import { objectKey } from '../../pkg/kube/objects.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import { OWNER_TAG, ownerOf } from '../../pkg/radius/tags.ts';
import { setFinalizer } from '../../pkg/runtime/finalizer.ts';
import { Failure, waiting } from '../../pkg/base/failure.ts';
import type { Services } from '../manager/services.ts';
import { addressOf, cloudOf, desiredProperties } from './desired.ts';

/** Radius never returns a secret, so a keyed hash beside it tells whether it is current. */
const FINGERPRINT_TAG = 'flux-radius-fingerprint';

/** What a run has found and done so far. */
export interface CredentialOutcome {
  /** As Radius names it, such as `AccessKey`. */
  kind?: string;
  change?: 'registered' | 'rotated' | 'replaced' | 'deleted';
  failure?: Failure;
  secrets: string[];
}

export type CredentialStage = (
  credential: RadiusCredential,
  outcome: CredentialOutcome,
  services: Services,
  signal: AbortSignal,
) => Promise<void>;

export const register: CredentialStage = async (credential, outcome, services, signal) => {
  await authorizeCredential(credential, services, signal);
  // Only now, so that deleting an object that was never allowed asks nothing of Radius.
  await setFinalizer(
    services.kube,
    RADIUS_CREDENTIAL,
    credential,
    { finalizer: FINALIZER, present: true },
    signal,
  );
  const target = targetOf(credential, services);
  outcome.secrets.push(...(await target.open(signal)).secrets);
  await yieldToOlder(credential, services, signal);
  const { properties, secrets } = await desiredProperties(credential, services.kube, signal);
  outcome.secrets.push(...secrets);
  outcome.kind = properties.kind;

  const [address, owner] = [addressOf(credential), ownerTag(credential, services)];
  const fingerprint = keyedDigest(services.identity.key, properties, 16);
  const live = await target.radius.get(address, signal);
  const isOurs = live !== undefined && ownerOf(live.record) === owner;
  if (isOurs && digString(live.record, 'tags', FINGERPRINT_TAG) === fingerprint) return;
  const tags = { [OWNER_TAG]: owner, [FINGERPRINT_TAG]: fingerprint };
  await target.radius.put(address, { location: 'global', tags, properties }, live, signal);
  outcome.change = isOurs ? 'rotated' : live ? 'replaced' : 'registered';
};

/** Deletes only what this object registered, and needs neither its Secret nor its account for that. */
export const unregister: CredentialStage = async (credential, outcome, services, signal) => {
  const target = targetOf(credential, services);
  outcome.secrets.push(...(await target.open(signal)).secrets);
  const live = await target.radius.get(addressOf(credential), signal);
  if (live === undefined || ownerOf(live.record) !== ownerTag(credential, services)) return;
  await target.radius.delete(addressOf(credential), live, signal);
  outcome.change = 'deleted';
};

function ownerTag({ metadata }: RadiusCredential, { identity }: Services): string {
  return `${identity.clusterId}/${objectKey(metadata)}`;
}

async function yieldToOlder(
  credential: RadiusCredential,
  services: Services,
  signal: AbortSignal,
): Promise<void> {
  const rank = ({ metadata }: RadiusCredential): string =>
    `${metadata.creationTimestamp ?? ''} ${objectKey(metadata)}`;
  const older = [...services.watches.credentials.values()]
    .filter((other) => cloudOf(other) === cloudOf(credential) && !other.metadata.deletionTimestamp)
    .filter(
      (other) =>
        rank(other) < rank(credential) && objectKey(other.metadata) !== objectKey(credential.metadata),
    )
    .sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  for (const other of await services.remotes.sharing(credential, older, signal)) {
    try {
      await authorizeCredential(other, services, signal);
    } catch (error) {
      // One that may not register anything must not keep the operator's from doing so.
      if (error instanceof Failure) continue;
      throw error;
    }
    throw waiting(
      'OwnershipConflict',
      `Radius has one credential for ${cloudOf(credential)}, and the older RadiusCredential ${objectKey(other.metadata)} holds it: delete one of the two`,
    );
  }
}
