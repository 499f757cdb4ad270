import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../harness/cluster.ts';
import { controllerChildren } from '../harness/controller-process.ts';
import type { ProcessName } from '../stack/stack.ts';
import { StackState } from '../stack/state.ts';
import type { Dice } from './dice.ts';
import { type Network, NETWORK_FAULTS } from './network.ts';

export interface Stage {
  cluster: Cluster;
  network: Network;
  dice: Dice;
  controllerFlags: string[];
}

/** It is started along with a commit, and resolves when all that it has killed runs again. */
export type Fault = (stage: Stage, committed: Promise<void>) => Promise<void>;

/** A commit may not reach a stage, as one that deletes nothing does not. */
const STAGE_WAIT_MS = 5000;

/** A read of a resource that has been written. */
const POLL = /^PUT (.*\/extenders\/.*)$[^]*^GET \1$/m;

/** The requests that mark each stage, one on a line, and the most milliseconds from there to the blow. */
const MOMENTS = {
  plan: [/^GET .*\/extenders\//m, 0],
  apply: [/^PUT /m, 30],
  'the wait for Radius': [POLL, 50],
  'verify and report': [POLL, 600],
  census: [/^GET .*local\/providers\?/m, 30],
  prune: [/^DELETE /m, 30],
} as const;

async function reach(
  moment: keyof typeof MOMENTS,
  { network, dice }: Stage,
  committed: Promise<void>,
): Promise<void> {
  const [marker, lagMs] = MOMENTS[moment];
  const { promise: seen, resolve } = Promise.withResolvers<undefined>();
  let requests = '';
  const listener = (line: string): void => {
    requests += `${line}\n`;
    if (marker.test(requests)) resolve(undefined);
  };
  network.on('request', listener);
  await Promise.race([seen, committed.then(() => sleep(STAGE_WAIT_MS, undefined, { ref: false }))]);
  network.off('request', listener);
  await sleep(dice.below(lagMs + 1));
}

async function restart(
  name: ProcessName,
  { cluster: { stack }, controllerFlags }: Stage,
  meanwhile?: () => Promise<void>,
): Promise<void> {
  await stack.stop(name, 'SIGKILL');
  await meanwhile?.();
  await stack.start(name, name === 'controller' ? controllerFlags : []);
}

const killing =
  (name: ProcessName, moment: keyof typeof MOMENTS): Fault =>
  async (stage, committed) => {
    // The commit itself needs the API server.
    await Promise.all([reach(moment, stage, committed), name === 'kube-apiserver' && committed]);
    await restart(name, stage);
  };

const entries = <T extends string>(
  names: readonly T[],
  make: (name: T) => [string, Fault],
): Record<string, Fault> => Object.fromEntries(names.map(make));

export const FAULTS: Record<string, Fault> = {
  'the controller, in sources and render': (stage, committed) =>
    committed.then(() => restart('controller', stage)),
  ...entries(Object.keys(MOMENTS) as (keyof typeof MOMENTS)[], (moment) => [
    `the controller, in ${moment}`,
    killing('controller', moment),
  ]),
  ...entries(['ucpd-http', 'ucpd', 'applications-rp', 'dynamic-rp', 'kube-apiserver'] as const, (name) => [
    name,
    killing(name, 'apply'),
  ]),
  ...entries(NETWORK_FAULTS, (fault) => [
    `replies that ${fault}`,
    ({ network, dice }) => {
      network.faults.push(...Array.from({ length: 30 }, () => (dice.below(4) === 0 ? fault : undefined)));
      return Promise.resolve();
    },
  ]),
  async Bicep({ cluster }, committed) {
    await committed;
    for (const pid of controllerChildren(cluster.stack)) process.kill(pid, 'SIGKILL');
  },
  async 'source-controller, with its storage'(stage, committed) {
    await committed;
    const storage = StackState.read(stage.cluster.stack.dir).path('artifacts');
    // With the controller, whose cache would hide the loss.
    await restart('source-controller', stage, () =>
      rm(storage, { recursive: true }).then(() => restart('controller', stage)),
    );
  },
};
