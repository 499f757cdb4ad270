// A password that `newGuid()` has made may live on in a database, so no generated value changes without an approval.
import { KEY_SECRET } from '../../api/names.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { keyedDigest, keyedHex } from '../../pkg/deploy/inventory/digest.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import type { Action, Plan } from '../../pkg/deploy/plan/plan.ts';
import { foldId } from '../../pkg/radius/ids.ts';
import { hasSeedMark, ownerOf } from '../../pkg/radius/tags.ts';
import type { RenderedFile } from '../../pkg/render/render.ts';
import { provenSeed } from '../../release/seed-proof.ts';
import { confirmSeeds, dependsOnSeed, seedOf } from '../../release/seeds.ts';
import type { Run } from './run.ts';

export class GeneratedValues {
  readonly #run: Run;
  readonly #files: RenderedFile[];
  readonly #keyDigest: string;

  constructor(run: Run, files: RenderedFile[]) {
    this.#run = run;
    this.#files = files;
    this.#keyDigest = keyedDigest(run.services.identity.key, 'newGuid');
  }

  /** Call it before the first write. */
  noteKey(): void {
    if (this.#callers.length > 0) this.#run.outcome.keyDigest ??= this.#keyDigest;
  }

  /** Why the rendering may give other values than those that were deployed. */
  doubts(): string[] {
    const { keyDigest = this.#keyDigest, seeds = [] } = this.#run.outcome;
    const selected = new Set(this.#files.map(({ path }) => path));
    const [caller] = keyDigest === this.#keyDigest ? [] : this.#callers;
    const ofKey = `the key has changed, and with it what newGuid() gives in ${caller?.path ?? ''}: restore the Secret ${KEY_SECRET} and restart the controller`;
    return [
      ...(caller ? [ofKey] : []),
      ...seeds
        .filter(({ path, unconfirmed }) => unconfirmed === 'InDoubt' && selected.has(path))
        .map(({ path }) => notARename(path)),
    ];
  }

  /** The same, for a file that writes over resources which the inventory does not show to have its values. */
  doubtsAbout({ actions }: Plan, context: Context): string[] {
    const { release, outcome } = this.#run;
    const byFile = Map.groupBy(
      actions.flatMap((action) => takeovers(action, context)),
      ({ path }) => path,
    );
    return this.#files.flatMap((file) => {
      const { path } = file;
      const records = byFile.get(path)?.map(({ record }) => record) ?? [];
      const isInherited = outcome.seeds?.find((each) => each.path === path)?.unconfirmed === 'Inherited';
      if (records.length === 0 || isInherited) return [];
      if (records.some((record) => hasSeedMark(record, this.markOf(path)))) return [];
      if (!dependsOnSeed(release, file)) return [];
      const wereOurs = records.every((record) => ownerOf(record) === context.ownership.owner);
      return wereOurs ? lostTrack(path) : notARename(path);
    });
  }

  /** Stands for a file's seed and the key, and gives away neither. */
  markOf(path: string): string {
    const { release, outcome, services } = this.#run;
    const { key } = services.identity;
    const seed = provenSeed(seedOf(release, path, outcome.seeds), release, key);
    return keyedHex(key, ['seed', seed.release, seed.path]);
  }

  /** Call it once all is deployed and pruned. */
  confirm(): void {
    const { release, outcome } = this.#run;
    outcome.keyDigest = this.#callers.length > 0 ? this.#keyDigest : undefined;
    outcome.seeds = confirmSeeds(release, outcome.seeds ?? []);
  }

  get #callers(): RenderedFile[] {
    return this.#files.filter(({ callsNewGuid }) => callsNewGuid);
  }
}

/** The resources that an action writes over, if a release has deployed them and this one has no note of that. */
function takeovers(
  action: Action,
  { inventory, ownership, observer }: Context,
): { path: string; record: JsonObject }[] {
  if (!('node' in action)) return [];
  const { path = '' } = action.node.deployment;
  const ids = action.kind === 'delegate' ? action.assessment.own.map(({ id }) => id) : [action.id];
  return ids.flatMap((id) => {
    const record = observer.recordsRead.get(foldId(id));
    const owner = record && ownerOf(record);
    const isKnown =
      owner === ownership.owner
        ? inventory.get(id) !== undefined || inventory.delegations.has(path)
        : inventory.get(id)?.fingerprint !== undefined;
    return record && owner && !isKnown ? { path, record } : [];
  });
}

function lostTrack(path: string): string {
  return `${path} takes back resources that may have been deployed under another path or key, so newGuid() and deployment().name may give them new values: restore the file's first path and the Secret ${KEY_SECRET}`;
}

function notARename(path: string): string {
  return `${path} takes over resources and is not clearly one renamed file, so newGuid() and deployment().name give them new values: rename one file at a time`;
}
