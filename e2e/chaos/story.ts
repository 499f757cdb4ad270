import { digString } from '../../pkg/base/json/json.ts';
import { DEPLOYMENT } from '../../pkg/kube/objects.ts';
import { CORE_API_VERSION } from '../../pkg/radius/ids.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../harness/bicep.ts';
import type { Files } from '../harness/files.ts';
import type { TestRelease } from '../harness/release.ts';
import type { Scenario } from '../harness/scenario.ts';
import type { GitSource } from '../harness/sources.ts';
import type { Dice } from './dice.ts';

/** Two releases share the source and the group, so a resource can move between files and between releases. */
const FILES = ['a/one', 'a/two', 'b/one', 'b/two'];
const LASTING = ['db', 'cache', 'web'];
const MOST_RESOURCES = 8;

/** A repository that changes at random. A name that has left it never comes back. */
export class Story {
  readonly releases: TestRelease[] = [];
  readonly #s: Scenario;
  readonly #dice: Dice;
  readonly #declared = new Map(LASTING.map((name) => [name, { file: 'a/one', version: 0 }]));
  #source: GitSource | undefined;
  #commits = 0;

  constructor(s: Scenario, dice: Dice) {
    this.#s = s;
    this.#dice = dice;
  }

  async begin(): Promise<void> {
    const s = this.#s;
    const platform = {
      ...environmentFiles(s.name),
      'app.bicep': application('shop'),
      'app.bicepparam': "using './app.bicep'",
    };
    await (await s.release('platform', { sourceRef: (await s.git('platform', platform)).ref })).ready();
    this.#source = await s.git('apps', this.#files());
    for (const path of ['a', 'b'])
      this.releases.push(
        await s.release(path, { sourceRef: this.#source.ref, path, remediation: { retries: 5 } }),
      );
  }

  isDeclared(name: string): boolean {
    return this.#declared.has(name);
  }

  /** Adds or removes one resource, changes another, and now and then moves one. */
  async commit(): Promise<void> {
    const [dice, declared, version] = [this.#dice, this.#declared, ++this.#commits];
    const passing = [...declared.keys()].filter((name) => !LASTING.includes(name));
    if (passing.length > 0 && (declared.size === MOST_RESOURCES || dice.below(2) === 0))
      declared.delete(dice.pick(passing));
    else declared.set(`item${version}`, { file: dice.pick(FILES), version });
    dice.pick([...declared.values()]).version = version;
    if (dice.below(3) === 0) dice.pick([...declared.values()]).file = dice.pick(FILES);
    await this.#source?.commit(this.#files());
  }

  /** How Radius and the cluster differ from the last commit. */
  async differences(): Promise<string[]> {
    const { cluster, name: group } = this.#s;
    const found = new Set<string>();
    for (const plural of ['extenders', 'containers']) {
      const type = { type: `Applications.Core/${plural}`, apiVersion: CORE_API_VERSION };
      for (const record of await cluster.radius.list(type, group, cluster.signal)) {
        const value =
          digString(record, 'properties', 'container', 'image') ?? digString(record, 'properties', 'value');
        found.add(
          [digString(record, 'name'), value, digString(record, 'properties', 'provisioningState')].join(' '),
        );
      }
    }
    const { items } = await cluster.kube.list(DEPLOYMENT, { namespace: `${group}-shop` }, cluster.signal);
    for (const { metadata } of items) found.add(`Deployment ${metadata.name}`);
    const wanted = new Set([
      'Deployment web',
      ...[...this.#declared].map(([name, { version }]) => `${name} ${valueOf(version)} Succeeded`),
    ]);
    return [
      ...[...wanted.difference(found)].map((each) => `missing: ${each}`),
      ...[...found.difference(wanted)].map((each) => `not in Git: ${each}`),
    ];
  }

  #files(): Files {
    const files = FILES.map((path) => {
      const resources = [...this.#declared]
        .filter(([, { file }]) => file === path)
        .map(([name, { version }]) =>
          name === 'web'
            ? container(name, `'${valueOf(version)}'`)
            : extender(name, `value: '${valueOf(version)}'`),
        );
      return deployment(
        path,
        `resource app 'Applications.Core/applications@${CORE}' existing = { name: 'shop' }`,
        ...resources,
      );
    });
    return Object.assign({}, ...files) as Files;
  }
}

function valueOf(version: number): string {
  return `example.test/image:${version}`;
}
