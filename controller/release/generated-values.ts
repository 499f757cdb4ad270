// A password that `newGuid()` has made may live on in a database, so no generated value changes without an approval.
import { KEY_SECRET } from '../../api/names.ts';
import { keyedDigest } from '../../pkg/deploy/inventory/digest.ts';
import type { Context } from '../../pkg/deploy/plan/context.ts';
import type { Plan } from '../../pkg/deploy/plan/plan.ts';
import { ownerOf } from '../../pkg/radius/tags.ts';
import type { RenderedFile } from '../../pkg/render/render.ts';
import { confirmSeeds, dependsOnSeed } from '../../release/seeds.ts';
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

  /** The same, for a file that takes over another release's resources without having found that release's file. */
  doubtsAbout({ actions }: Plan, { inventory, ownership }: Context): string[] {
    const { release, outcome } = this.#run;
    const paths = actions.flatMap((action) => {
      if (action.kind !== 'write' && action.kind !== 'deferred') return [];
      const { path } = action.node.deployment;
      const owner = action.assessment.live && ownerOf(action.assessment.live.record);
      if (!path || !owner || owner === ownership.owner || inventory.get(action.id)?.fingerprint) return [];
      return outcome.seeds?.find((record) => record.path === path)?.unconfirmed === 'Inherited' ? [] : path;
    });
    return this.#files
      .filter((file) => paths.includes(file.path) && dependsOnSeed(release, file))
      .map(({ path }) => notARename(path));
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

function notARename(path: string): string {
  return `${path} takes over resources and is not clearly one renamed file, so newGuid() and deployment().name give them new values: rename one file at a time`;
}
