import pLimit from 'p-limit';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { RadiusClient } from '../../pkg/radius/client.ts';
import { AGGREGATED_PATH } from '../../pkg/radius/paths.ts';
import { application, container } from '../harness/bicep.ts';
import type { Cluster } from '../harness/cluster.ts';
import type { Files } from '../harness/files.ts';
import { Scenario } from '../harness/scenario.ts';
import { timed } from './samples.ts';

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
    const files = this.names.map((name) => ({
      [`${name}.bicep`]: `// ${this.s.name}, so that no compile is spared by an earlier run.\n${application(name, 'param image string', container(`${name}web`, 'image'))}`,
      ...this.parameters(name, 'first'),
    }));
    return Object.assign({}, ...files) as Files;
  }

  parameters(name: string, tag: string): Files {
    return {
      [`${name}.bicepparam`]: `using './${name}.bicep'\nparam environment = '${this.#environment}'\nparam image = '${imageOf(tag)}'\n`,
    };
  }

  /** Creates them all with no controller, so many applications at a time. Returns the time taken. */
  putAll(concurrency: number): Promise<number> {
    const put = (path: string, body: JsonObject): Promise<unknown> =>
      this.#radius.put(this.s.address(path), body, undefined, this.s.cluster.signal);
    return timed(() =>
      pLimit(concurrency).map(this.names, async (name) => {
        await put(`Applications.Core/applications/${name}`, {
          location: 'global',
          properties: { environment: this.#environment },
        });
        await put(`Applications.Core/containers/${name}web`, this.#container(name, 'first'));
      }),
    );
  }

  async putChange(tag: string): Promise<number> {
    const address = this.s.address(`Applications.Core/containers/${this.middle}web`);
    const { signal } = this.s.cluster;
    const live = await this.#radius.get(address, signal);
    return timed(() => this.#radius.put(address, this.#container(this.middle, tag), live, signal));
  }

  #container(name: string, tag: string): JsonObject {
    const { id } = this.s.address(`Applications.Core/applications/${name}`);
    return { location: 'global', properties: { application: id, container: { image: imageOf(tag) } } };
  }
}

export function imageOf(tag: string): string {
  return `example.test/web:${tag}`;
}
