// Whoever administers a namespace can write a release's status, and could name any other release's seed in it.
// So a seed from another release counts only with a proof that the controller has handed it over.
import type { RadiusRelease } from '../api/release.ts';
import type { SeedStatus } from '../api/release-status.ts';
import { keyedDigest } from '../pkg/deploy/inventory/digest.ts';
import { objectKey } from '../pkg/kube/objects.ts';

type StoredSeed = SeedStatus['seed'];

/** The seed as it counts for the release that stores it. Without its proof, it is one of that release's own. */
export function provenSeed(seed: StoredSeed, holder: RadiusRelease, key: Buffer): StoredSeed {
  const own = objectKey(holder.metadata);
  return seed.release === own || seed.proof === proofOf(seed, holder, key)
    ? seed
    : { release: own, path: seed.path };
}

export function handOver(seed: StoredSeed, from: RadiusRelease, to: RadiusRelease, key: Buffer): StoredSeed {
  if (from.metadata.uid === to.metadata.uid) return seed;
  const proven = provenSeed(seed, from, key);
  return { ...proven, proof: proofOf(proven, to, key) };
}

function proofOf({ release, path }: StoredSeed, holder: RadiusRelease, key: Buffer): string {
  return keyedDigest(key, ['seed', objectKey(holder.metadata), release, path], 22);
}
