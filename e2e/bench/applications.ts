import pLimit from 'p-limit';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { RadiusClient } from '../../pkg/radius/client/client.ts';
import { CORE_API_VERSION } from '../../pkg/radius/ids.ts';
import { AGGREGATED_PATH } from '../../pkg/radius/paths.ts';
import { application, container } from '../harness/bicep.ts';
import type { Cluster } from '../harness/cluster.ts';
import type { Files } from '../harness/files.ts';
import { Scenario } from '../harness/scenario.ts';
import { timed } from './samples.ts';

const STORES_AT_ONCE = 10;

/** Applications of one container each, in a group and an environment of their own. Every contender gets the same. */
export class Applications {
  readonly s: Scenario;
  readonly names: string[];
  readonly #environment: string;
  /** By the same route, and with the same polling, as the controller. */
  readonly #radius: RadiusClient;

  private constructor(s: Scenario, count: number) {
    this.s = s;
    this.names = Array.from({ length: count }, (_each, index) => `app${index}`);
    this.#environment = s.address('Applications.Core/environments/prod').id;
    const transport = new KubeConnection({ kubeconfig: s.cluster.stack.env.KUBECONFIG });
    s.cluster.signal.addEventListener('abort', () => transport.close());
    this.#radius = new RadiusClient({ transport, pathPrefix: AGGREGATED_PATH });
  }

  static async prepare(cluster: Cluster, count: number, simulated = false): Promise<Applications> {
    const s = await Scenario.create(cluster);
    await s.putByHand(undefined, {});
    const compute = { kind: 'kubernetes', namespace: s.name };
    await s.putByHand('Applications.Core/environments/prod', { properties: { compute, simulated } });
    return new Applications(s, count);
  }

  /** The one that a change goes to. */
  get middle(): string {
    return this.names[Math.floor(this.names.length / 2)] ?? '';
  }

  files(): Files {
    const files = this.names.map((name) => ({ ...this.template(name), ...this.parameters(name, 'first') }));
    return Object.assign({}, ...files) as Files;
  }

  /** `more` is Bicep that follows the application's container. */
  template(name: string, ...more: string[]): Files {
    const body = application(name, 'param image string', container(`${name}web`, 'image'), ...more);
    return {
      [`${name}.bicep`]: `// ${this.s.name}, so that no compile is spared by an earlier run.\n${body}`,
    };
  }

  parameters(name: string, tag: string): Files {
    return {
      [`${name}.bicepparam`]: `using './${name}.bicep'\nparam environment = '${this.#environment}'\nparam image = '${imageOf(tag)}'\n`,
    };
  }

  /** Creates them with no controller, so many applications at a time. Returns the time taken. */
  putAll(concurrency: number, { names = this.names, readsBack = false } = {}): Promise<number> {
    return timed(() =>
      pLimit(concurrency).map(names, async (name) => {
        await this.#create(`Applications.Core/applications/${name}`, {
          location: 'global',
          properties: { environment: this.#environment },
        });
        await this.#create(`Applications.Core/containers/${name}web`, this.#container(name, 'first'));
        if (readsBack) await this.#readBack(name);
      }),
    );
  }

  async putChange(tag: string): Promise<number> {
    const address = this.s.address(`Applications.Core/containers/${this.middle}web`);
    const { signal } = this.s.cluster;
    const live = await this.#radius.get(address, signal);
    return timed(() => this.#radius.put(address, this.#container(this.middle, tag), live, signal));
  }

  /** Lists the applications and the containers of the group, both at once. Returns the time taken. */
  listAll(): Promise<number> {
    const list = async (plural: string): Promise<void> => {
      const type = { type: `Applications.Core/${plural}`, apiVersion: CORE_API_VERSION };
      const { length } = await this.#radius.list(type, this.s.name, this.s.cluster.signal);
      if (length !== this.names.length)
        throw new Error(`Radius listed ${length} ${plural}, not ${this.names.length}`);
    };
    return timed(() => Promise.all(['applications', 'containers'].map(list)));
  }

  /** Adds a container to the middle application, with no controller. */
  async putContainer(name: string): Promise<void> {
    await this.#create(`Applications.Core/containers/${name}`, this.#container(this.middle, 'first'));
  }

  /** Returns the time taken. */
  async deleteContainer(name: string): Promise<number> {
    const address = this.s.address(`Applications.Core/containers/${name}`);
    const { signal } = this.s.cluster;
    const live = await this.#radius.get(address, signal);
    if (live === undefined) throw new Error(`${address.id} does not exist`);
    return timed(() => this.#radius.delete(address, live, signal));
  }

  /** Fills the group quickly, since Radius writes a secret store without its queue. */
  async putSecretStores(count: number): Promise<void> {
    const { id } = this.s.address(`Applications.Core/applications/${this.middle}`);
    const properties = { application: id, type: 'generic', data: { key: { value: 'text' } } };
    const names = Array.from({ length: count }, (_each, index) => `store${index}`);
    await pLimit(STORES_AT_ONCE).map(names, (name) =>
      this.#create(`Applications.Core/secretStores/${name}`, { location: 'global', properties }),
    );
  }

  /** Reads what a release has to see after its last write: its resources, and the environment that they rest on. */
  async #readBack(name: string): Promise<void> {
    const paths = ['environments/prod', `applications/${name}`, `containers/${name}web`];
    const addresses = paths.map((path) => this.s.address(`Applications.Core/${path}`));
    await Promise.all(addresses.map((address) => this.#radius.get(address, this.s.cluster.signal)));
  }

  #create(path: string, body: JsonObject): Promise<unknown> {
    return this.#radius.put(this.s.address(path), body, undefined, this.s.cluster.signal);
  }

  #container(name: string, tag: string): JsonObject {
    const { id } = this.s.address(`Applications.Core/applications/${name}`);
    return { location: 'global', properties: { application: id, container: { image: imageOf(tag) } } };
  }
}

export function imageOf(tag: string): string {
  return `example.test/web:${tag}`;
}
