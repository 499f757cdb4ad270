// What the scenarios share: a few declarations, and a simulation that has an environment and an application.
import { Simulation } from '../simulation.ts';
import type { Call } from '../stand-ins/network.ts';
import { type Declaration, idOf, type Tree } from '../stand-ins/repository.ts';

type Declare = (name: string, version?: string, fields?: Partial<Declaration>) => Declaration;

function declaring(kind: Declaration['kind']): Declare {
  return (name, version = '1', fields = {}) => ({ kind, name, version, ...fields });
}

export const container = declaring('container');
export const cache = declaring('cache');
export const vault = declaring('vault');
export const environment = declaring('environment');
export const application = declaring('application');

/** One file for each release. */
export function tree(folders: Record<string, Declaration[]>): Tree {
  return Object.fromEntries(
    Object.entries(folders).map(([folder, resources]) => [`${folder}/main`, { resources }]),
  );
}

export function manyVaults(): Declaration[] {
  return Array.from({ length: 12 }, (_, index) => vault(`v${index}`));
}

export function isCall(method: Call['method'], name: string): (call: Call) => boolean {
  return (call) => call.method === method && call.path.endsWith(`/${name}`);
}

export class Shop extends Simulation {
  #seenWrites = 0;

  /** Commits the declarations, creates a release for each spec, and waits until all are Ready. */
  async start(
    folders: Record<string, Declaration[]>,
    specs: Record<string, Parameters<Simulation['create']>[1]>,
  ): Promise<void> {
    if (
      !Object.values(folders)
        .flat()
        .some(({ kind }) => kind === 'environment')
    )
      for (const each of [environment('env'), application('app')]) this.putByHand(each);
    this.commit(tree(folders));
    for (const [name, spec] of Object.entries(specs)) {
      this.create(name, spec);
      await this.untilIdle();
      if (this.verdict(name) !== 'Ready')
        throw new Error(`${name} is not Ready:\n${this.transcript.toString()}`);
    }
    this.newWrites();
  }

  /** Throws unless the call is sent. It is then on its way, and has not arrived. */
  async reach(method: Call['method'], name: string): Promise<void> {
    if (!(await this.untilSent(isCall(method, name))))
      throw new Error(`no ${method} ${name} was sent:\n${this.transcript.toString()}`);
  }

  /** What Radius has accepted since the last call of this. */
  newWrites(): string[] {
    const writes = this.transcript.writes.slice(this.#seenWrites).map(({ text }) => text);
    this.#seenWrites += writes.length;
    return writes;
  }

  has(declaration: Declaration): boolean {
    return this.world.radius.get(idOf(declaration)) !== undefined;
  }

  /** The key of a container's Deployment. */
  workload(name: string): string {
    return `shop-env-app/${name}`;
  }

  /** Lets all come to rest, and throws if any rule was broken on the way. */
  async finish(): Promise<void> {
    await this.settle();
    this.check();
  }
}
