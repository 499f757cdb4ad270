import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { SourceReference } from '../../api/release-spec.ts';
import {
  type FluxSource,
  RECONCILE_ANNOTATION,
  SOURCE_KINDS,
  type SourceKind,
} from '../../pkg/flux/sources.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { Cluster } from './cluster.ts';
import { eventually } from './eventually.ts';
import { type Files, writeFiles } from './files.ts';
import { outputOf } from './program.ts';

export interface SourcePlace {
  cluster: Cluster;
  namespace: string;
  name: string;
  /** A working copy of its files. */
  folder: string;
}

/** A real source that source-controller fetches. */
export abstract class TestSource {
  readonly place: SourcePlace;
  readonly ref: SourceReference;

  protected constructor(kind: SourceKind, place: SourcePlace) {
    this.place = place;
    this.ref = { kind, name: place.name };
  }

  /** Publishes a change and has Flux fetch it. Resolves with the revision once the source shows it. */
  async commit(files: Files, message = 'Change'): Promise<string> {
    await this.push(files, message);
    return this.fetch();
  }

  /** Publishes a change without telling Flux. */
  async push(files: Files, message = 'Change'): Promise<void> {
    await writeFiles(this.place.folder, files);
    await this.publish(message);
  }

  /** Does what `flux reconcile source` does, creating the source if need be. */
  async fetch(moreSpec: JsonObject = {}): Promise<string> {
    const { cluster, namespace, name } = this.place;
    const kind = SOURCE_KINDS[this.ref.kind];
    const requestedAt = randomUUID();
    const metadata = { namespace, name, annotations: { [RECONCILE_ANNOTATION]: requestedAt } };
    const spec = { interval: '1h', ...this.spec(), ...moreSpec };
    await cluster.kube.apply(kind, { metadata, spec }, cluster.signal);
    return eventually(async () => {
      const { status } = (await cluster.kube.get<FluxSource>(kind, metadata, cluster.signal)) ?? {};
      const isReady = status?.conditions?.some(
        ({ type, status: value }) => type === 'Ready' && value === 'True',
      );
      if (isReady && status?.artifact && status.lastHandledReconcileAt === requestedAt)
        return status.artifact.revision;
      throw new Error(`${this.ref.kind} ${name} has not been fetched: ${JSON.stringify(status)}`);
    });
  }

  async delete(): Promise<void> {
    const { cluster } = this.place;
    const kind = SOURCE_KINDS[this.ref.kind];
    await cluster.kube.delete(kind, this.place, cluster.signal);
    await eventually(async () => {
      if (await cluster.kube.get(kind, this.place, cluster.signal))
        throw new Error(`${this.place.name} still exists`);
    });
  }

  /** Unique in the stack. */
  protected get remoteName(): string {
    return `${this.place.namespace}-${this.place.name}`;
  }

  protected abstract publish(message: string): Promise<void>;
  protected abstract spec(): JsonObject;
}

const GIT_IDENTITY = ['-c', 'user.name=flux-radius', '-c', 'user.email=flux-radius@example.com'];

export class GitSource extends TestSource {
  #isInitialised = false;

  constructor(place: SourcePlace) {
    super('GitRepository', place);
  }

  get url(): string {
    return `${this.place.cluster.stack.env.GIT_URL}/${this.remoteName}.git`;
  }

  /** Tags the last commit that was pushed. */
  async tag(name: string): Promise<void> {
    await this.#git('--git-dir', this.#bare, 'tag', name, 'main');
  }

  get #bare(): string {
    return join(this.place.cluster.stack.dir, 'git', `${this.remoteName}.git`);
  }

  protected async publish(message: string): Promise<void> {
    if (!this.#isInitialised) {
      await this.#git('init', '--initial-branch=main');
      await this.#git('init', '--initial-branch=main', '--bare', this.#bare);
      this.#isInitialised = true;
    }
    await this.#git('add', '--all');
    await this.#git('commit', '--allow-empty', '--message', message);
    await this.#git('push', this.#bare, 'main');
  }

  protected spec(): JsonObject {
    return { url: this.url, ref: { branch: 'main' } };
  }

  #git(...args: string[]): Promise<string> {
    // The user's own settings, such as signing or hooks, must not apply.
    return outputOf('git', [...GIT_IDENTITY, ...args], {
      cwd: this.place.folder,
      env: { GIT_CONFIG_GLOBAL: '/dev/null' },
    });
  }
}

export class OciSource extends TestSource {
  constructor(place: SourcePlace) {
    super('OCIRepository', place);
  }

  protected async publish(): Promise<void> {
    const { folder, cluster } = this.place;
    await outputOf('tar', ['-czf', `${folder}.tgz`, '-C', folder, '.']);
    const target = `${this.#repository}:latest`;
    await outputOf('crane', ['append', '--oci-empty-base', '-f', `${folder}.tgz`, '-t', target], {
      env: { PATH: cluster.stack.env.PATH },
    });
  }

  protected spec(): JsonObject {
    return { url: `oci://${this.#repository}`, ref: { tag: 'latest' }, insecure: true };
  }

  get #repository(): string {
    return `${this.place.cluster.stack.env.REGISTRY}/${this.remoteName}`;
  }
}
