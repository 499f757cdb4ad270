// An Application of the real Argo CD that `make e2e-argocd` installs.
import { join } from 'node:path';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { KubeObject, ResourceKind } from '../../pkg/kube/objects.ts';
import type { Cluster } from './cluster.ts';
import { eventually } from './eventually.ts';
import type { Files } from './files.ts';
import { type Finished, outputOf, runProgram } from './program.ts';
import { GitSource } from './sources.ts';

export const APPLICATION: ResourceKind = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  plural: 'applications',
};
const SERVICE: ResourceKind = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
const REFRESH = 'argocd.argoproj.io/refresh';

export interface Application extends KubeObject {
  spec: JsonObject;
  status?: {
    sync?: { status: string; revision?: string; revisions?: string[] };
    health?: { status: string };
    operationState?: { phase: string; message: string };
    history?: { id: number }[];
  };
}

/** An Application and its Git repository, which has the same name. */
export class TestApplication {
  readonly name: string;
  readonly git: GitSource;
  readonly #cluster: Cluster;
  readonly #object: { namespace: string; name: string };

  constructor(cluster: Cluster, name: string) {
    this.name = name;
    this.#cluster = cluster;
    this.#object = { namespace: 'argocd', name };
    const folder = join(cluster.stack.dir, 'work', 'argocd', name);
    this.git = new GitSource({ cluster, ...this.#object, folder });
  }

  /** As a pod reaches it. */
  get repoURL(): string {
    return `http://git.flux-system.svc.cluster.local${new URL(this.git.url).pathname}`;
  }

  /** Publishes a commit without telling Argo CD, and returns its ID. */
  async push(files: Files): Promise<string> {
    await this.git.push(files);
    return outputOf('git', ['rev-parse', 'HEAD'], { cwd: this.git.place.folder });
  }

  /** Publishes a commit, and waits until Argo CD has compared it with the cluster. */
  async commit(files: Files): Promise<Application> {
    const sha = await this.push(files);
    await this.patch({ metadata: { annotations: { [REFRESH]: 'normal' } } });
    return this.until(({ status }) =>
      [status?.sync?.revision, ...(status?.sync?.revisions ?? [])].includes(sha),
    );
  }

  async create(spec: JsonObject, metadata = {}): Promise<void> {
    const application = { metadata: { ...metadata, ...this.#object }, spec };
    await this.#cluster.kube.create(APPLICATION, application, this.#cluster.signal);
  }

  async patch(body: JsonObject): Promise<void> {
    await this.#cluster.kube.patch(APPLICATION, this.#object, { type: 'merge', body }, this.#cluster.signal);
  }

  get(): Promise<Application | undefined> {
    return this.#cluster.kube.get<Application>(APPLICATION, this.#object, this.#cluster.signal);
  }

  /** Argo CD has timers of minutes, so this is more patient than other waits. */
  until(isReached: (application: Application) => boolean | undefined): Promise<Application> {
    const check = async (): Promise<Application> => {
      const application = await this.get();
      if (application && isReached(application)) return application;
      throw new Error(`the Application ${this.name} has the status ${JSON.stringify(application?.status)}`);
    };
    return eventually(check, 500, 420_000);
  }

  /** Waits until it is in sync and has this health, and no sync is under way. */
  settles(health: string): Promise<Application> {
    return this.until(
      ({ status }) =>
        status?.sync?.status === 'Synced' &&
        status.health?.status === health &&
        status.operationState?.phase !== 'Running',
    );
  }

  /** Runs `argocd app <command> <name> <args>` in the checkout. */
  async cli(command: string, ...args: string[]): Promise<Finished> {
    const { kube, signal, stack } = this.#cluster;
    const server = { namespace: 'argocd', name: 'argocd-server' };
    const service = await kube.get<KubeObject & { spec: { clusterIP: string } }>(SERVICE, server, signal);
    const connection = [`--server=${service?.spec.clusterIP ?? ''}:80`, '--plaintext'];
    return runProgram(
      process.env.ARGOCD_PROGRAM ?? 'argocd',
      ['app', ...command.split(' '), this.name, ...args, ...connection],
      { cwd: this.git.place.folder, env: { ARGOCD_CONFIG_DIR: join(stack.dir, 'work', 'argocd-cli') } },
    );
  }

  /** Like `cli`, for a command that must succeed. */
  async ok(command: string, ...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.cli(command, ...args);
    if (code !== 0) throw new Error(`argocd app ${command} exited with ${code}: ${stdout}${stderr}`);
    return stdout;
  }
}
