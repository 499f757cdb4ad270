// Plays a random history in a simulation.
import { type Action, type CALLS, type Change, type History, type Step, VERSIONS } from './histories.ts';
import { cannotWork } from './model/declared.ts';
import { POLICY_PARTS } from './model/policy.ts';
import { Simulation } from './simulation.ts';
import type { Call } from './stand-ins/network.ts';
import { type Declaration, idOf, type Tree } from './stand-ins/repository.ts';

const PLATFORM = 'a/platform';
const ENVIRONMENT: Declaration = { kind: 'environment', name: 'env', version: '1' };
const APPLICATION: Declaration = { kind: 'application', name: 'app', version: '1' };
const HANDMADE: Declaration = { kind: 'vault', name: 'handmade', version: '1' };
/** Radius waits ten minutes for pods, which would be hundreds of polls in each such history. */
const READINESS_MS = 12_000;

export const IS_CALL: Record<(typeof CALLS)[number], (call: Call) => boolean> = {
  any: () => true,
  'Radius read': ({ server, method }) => server === 'Radius' && method === 'GET',
  PUT: ({ method }) => method === 'PUT',
  DELETE: ({ method }) => method === 'DELETE',
  'status write': ({ path }) => path.endsWith('/status'),
  Deployment: ({ path }) => path.includes('/deployments/'),
};

/** Throws, with a transcript, if the history breaks a rule. Otherwise it returns the transcript. */
export async function play(history: History): Promise<string> {
  await using simulation = new Simulation(history.latency);
  const player = new Player(simulation, history);
  await player.begin();
  for (const step of history.steps) {
    await player.take(step);
    simulation.check();
  }
  if (history.isMended) await player.mend();
  await simulation.settle();
  simulation.check();
  return simulation.transcript.toString();
}

class Player {
  readonly #simulation: Simulation;
  readonly #history: History;
  readonly #names: string[];

  constructor(simulation: Simulation, history: History) {
    this.#simulation = simulation;
    this.#history = history;
    this.#names = Object.keys(history.releases);
  }

  async begin(): Promise<void> {
    const [simulation, { hasPlatform, isLarge, first, releases }] = [this.#simulation, this.#history];
    simulation.world.radius.provisioner.readinessMs = READINESS_MS;
    const tree: Tree = hasPlatform ? { [PLATFORM]: { resources: [ENVIRONMENT, APPLICATION] } } : {};
    if (!hasPlatform) for (const each of [ENVIRONMENT, APPLICATION, HANDMADE]) simulation.putByHand(each);
    const vault = (_: unknown, index: number): Declaration => ({
      kind: 'vault',
      name: `v${index}`,
      version: '1',
    });
    if (isLarge) tree['a/many'] = { resources: Array.from({ length: 11 }, vault) };
    for (const each of first) this.#change(tree, { change: 'declare', ...each });
    simulation.commit(mended(tree));
    // The first deployment is approved in advance, so that the steps meet a running system.
    for (const [name, { approvePlan, ...fields }] of Object.entries(releases)) {
      simulation.create(name, fields);
      await simulation.untilIdle();
    }
    for (const [name, { approvePlan }] of Object.entries(releases))
      if (approvePlan) simulation.edit(name, { approvePlan });
    this.#setPolicy(this.#history.policy);
  }

  async take({ after, calls, action }: Step): Promise<void> {
    const simulation = this.#simulation;
    if (after === 'rest') await simulation.untilIdle();
    else if (after !== 'nothing') await simulation.untilSent(IS_CALL[after]);
    const { network } = simulation.world;
    const count = network.arrivals + calls;
    await simulation.until(() => network.arrivals >= count);
    this.#act(action);
  }

  async mend(): Promise<void> {
    const simulation = this.#simulation;
    await simulation.untilIdle();
    simulation.commit(mended(simulation.world.head.tree));
    this.#setPolicy([]);
    for (const name of this.#names) {
      const { spec } = simulation.world.release(name) ?? {};
      if (spec?.suspend || spec?.rollbackTo)
        simulation.edit(name, { suspend: undefined, rollbackTo: undefined });
    }
    for (const name of this.#names) {
      await simulation.untilIdle();
      simulation.approve(name);
    }
  }

  #act(action: Action): void {
    const simulation = this.#simulation;
    const { world, transcript } = simulation;
    const name = 'release' in action && this.#names.includes(action.release) ? action.release : 'a';
    switch (action.action) {
      case 'commit': {
        const tree = structuredClone(world.head.tree);
        for (const change of action.changes) this.#change(tree, change);
        return simulation.commit(tree);
      }
      case 'edit':
        return simulation.edit(name, action.fields);
      case 'policy':
        return this.#setPolicy(action.parts);
      case 'approve':
        for (const each of this.#names) simulation.approve(each);
        return;
      case 'request':
        return simulation.requestReconcile(name);
      case 'delete':
        return simulation.delete(name);
      case 'roll back':
        return simulation.edit(name, {
          rollbackTo: world.release(name)?.status?.history?.at(-1)?.version ?? 1,
        });
      case 'fault':
        return world.network.failNext(action.fault, IS_CALL[action.call]);
      case 'outage':
        transcript.note(`${action.server} is down for ${action.ms} ms`);
        return world.network.cutOff(action.server, action.ms);
      case 'rotate secret':
        return simulation.rotateSecret();
      case 'crash':
      case 'shutdown':
        return simulation.restart(action.action);
      case 'interval':
        return simulation.controller.wakeAll();
      case 'break provider':
        transcript.note('a provider that nothing uses breaks');
        world.radius.isForeignProviderBroken = true;
        return;
      default:
        return this.#meddle(action.action, action.target);
    }
  }

  #setPolicy(parts: History['policy']): void {
    const spec = parts.reduce((all, part) => ({ ...all, ...POLICY_PARTS[part] }), {});
    this.#simulation.setPolicy(parts.length > 0 ? spec : undefined);
  }

  /** What people and pods do behind the releases' backs. */
  #meddle(action: Extract<Action, { target: number }>['action'], target: number): void {
    const simulation = this.#simulation;
    const { deployments, radius, head } = simulation.world;
    if (action === 'put by hand' || action === 'delete by hand' || action === 'touch') {
      const declaration = pick(
        changeable(head.tree).filter((each) => radius.get(idOf(each))),
        target,
      );
      if (declaration === undefined) return;
      if (action === 'put by hand') simulation.putByHand({ ...declaration, version: 'tampered' });
      else if (action === 'delete by hand') simulation.deleteByHand(declaration);
      else radius.touch(idOf(declaration));
      return;
    }
    const key = pick(deployments.values(), target)?.key;
    if (key === undefined) return;
    simulation.transcript.note(`by hand: ${action} of ${key}`);
    if (action === 'set image') deployments.edit(key, { image: 'other:9' });
    else if (action === 'scale') deployments.edit(key, { replicas: 5 });
    else if (action === 'crash pods') deployments.crash(key);
    else deployments.delete(key);
  }

  #change(tree: Tree, change: Change): void {
    const { commits } = this.#simulation.world;
    const path = 'file' in change && this.#names.includes(change.file[0] ?? '') ? change.file : 'a/one';
    const declaration = 'target' in change ? pick(changeable(tree), change.target) : undefined;
    const remove = (name: string, folder = ''): void => {
      for (const [each, file] of Object.entries(tree))
        if (each.startsWith(folder)) file.resources = file.resources.filter((other) => other.name !== name);
    };
    const add = (each: Declaration): number => (tree[path] ??= { resources: [] }).resources.push({ ...each });
    const replace = (other: Tree): void => {
      for (const each of Object.keys(tree)) Reflect.deleteProperty(tree, each);
      Object.assign(tree, structuredClone(other));
    };

    if (change.change === 'declare') {
      remove(change.declaration.name);
      add(change.declaration);
    } else if (change.change === 'break') Object.assign(tree[path] ?? {}, { isBroken: true });
    else if (change.change === 'remove file') Reflect.deleteProperty(tree, path);
    else if (change.change === 'revert') replace(commits.at(-2)?.tree ?? structuredClone(tree));
    else if (change.change === 'mend') replace(mended(tree));
    else if (change.change === 'recipe')
      Object.assign(tree[PLATFORM]?.resources[0] ?? {}, { version: change.version });
    else if (declaration === undefined) return;
    else if (change.change === 'update')
      declaration.version = VERSIONS[declaration.kind as keyof typeof VERSIONS][change.version] ?? '1';
    else if (change.change === 'remove') {
      remove(declaration.name);
      for (const user of changeable(tree))
        if (change.withReferences && user.uses === declaration.name) user.uses = undefined;
    } else {
      remove(declaration.name, change.change === 'copy' ? path[0] : '');
      add(declaration);
    }
    for (const [each, { resources }] of Object.entries(tree))
      if (resources.length === 0) Reflect.deleteProperty(tree, each);
  }
}

/** All but the environment and the application. Of the many vaults of a large release, two are enough. */
function changeable(tree: Tree): Declaration[] {
  return Object.entries(tree).flatMap(([path, { resources }]) =>
    path === PLATFORM ? [] : resources.slice(path === 'a/many' ? -2 : 0),
  );
}

function pick<T>(choices: T[], target: number): T | undefined {
  return choices[target % choices.length];
}

/** No file is broken, every version works, each resource is declared once, and none refers to a later release's. */
function mended(tree: Tree): Tree {
  const folders = new Map<string, string>();
  const files = Object.entries(tree)
    .sort(([one], [other]) => one.localeCompare(other))
    .map(([path, { resources }]): [string, Declaration[]] => [
      path,
      resources.filter(
        ({ name }) => name !== HANDMADE.name && !folders.has(name) && folders.set(name, path.charAt(0)),
      ),
    ]);
  const mend = (path: string, each: Declaration): Declaration => ({
    ...each,
    version: cannotWork(each) ? '3' : each.version,
    uses: (folders.get(each.uses ?? '') ?? 'z') <= path.charAt(0) ? each.uses : undefined,
  });
  return Object.fromEntries(
    files.flatMap(([path, resources]) =>
      resources.length > 0 ? [[path, { resources: resources.map((each) => mend(path, each)) }]] : [],
    ),
  );
}
