import pLimit from 'p-limit';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import type { JsonObject } from '../../pkg/json/json.ts';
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

  private constructor(s: Scenario, count: number) {
    this.s = s;
    this.names = Array.from({ length: count }, (_each, index) => `app${index}`);
    this.#environment = s.address('Applications.Core/environments/prod').id;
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
    return this.#bare((radius) =>
      timed(() =>
        pLimit(concurrency).map(this.names, async (name) => {
          const { signal } = this.s.cluster;
          const body = { location: 'global', properties: { environment: this.#environment } };
          await radius.put(this.s.address(`Applications.Core/applications/${name}`), body, undefined, signal);
          await radius.put(
            this.s.address(`Applications.Core/containers/${name}web`),
            this.#container(name, 'first'),
            undefined,
            signal,
          );
        }),
      ),
    );
  }

  putChange(tag: string): Promise<number> {
    return this.#bare(async (radius) => {
      const [address, { signal }] = [
        this.s.address(`Applications.Core/containers/${this.middle}web`),
        this.s.cluster,
      ];
      const live = await radius.get(address, signal);
      return timed(() => radius.put(address, this.#container(this.middle, tag), live, signal));
    });
  }

  #container(name: string, tag: string): JsonObject {
    const { id } = this.s.address(`Applications.Core/applications/${name}`);
    return { location: 'global', properties: { application: id, container: { image: imageOf(tag) } } };
  }

  /** By the same route, and with the same polling, as the controller. */
  async #bare<T>(work: (radius: RadiusClient) => Promise<T>): Promise<T> {
    const transport = new KubeConnection({ kubeconfig: this.s.cluster.stack.env.KUBECONFIG });
    return work(new RadiusClient({ transport, pathPrefix: AGGREGATED_PATH })).finally(() =>
      transport.close(),
    );
  }
}

export function imageOf(tag: string): string {
  return `example.test/web:${tag}`;
}
