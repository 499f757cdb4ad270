import type { Artifact, FluxSource } from './sources.ts';

/** Enough for a busy repository during one rollout. */
const KEPT = 20;

/** The artifacts that each source was seen to have. A source's status names only the newest. */
export class RecentArtifacts {
  readonly #byUid = new Map<string | undefined, Artifact[]>();

  noteChange(before: FluxSource | undefined, after: FluxSource | undefined): void {
    if (before && before.metadata.uid !== after?.metadata.uid) this.#byUid.delete(before.metadata.uid);
    const artifact = after?.status?.artifact;
    if (after === undefined || artifact === undefined) return;
    const others = this.of(after).filter(({ revision }) => revision !== artifact.revision);
    this.#byUid.set(after.metadata.uid, [artifact, ...others].slice(0, KEPT));
  }

  /** Newest first. */
  of({ metadata }: FluxSource): Artifact[] {
    return this.#byUid.get(metadata.uid) ?? [];
  }
}
