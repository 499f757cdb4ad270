import { setTimeout as sleep } from 'node:timers/promises';
import { findCondition } from '../../pkg/runtime/conditions.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';
import type { Scenario } from '../harness/scenario.ts';
import { Dice } from './dice.ts';
import { FAULTS } from './faults.ts';
import { Network } from './network.ts';
import { Operator } from './operator.ts';
import { Story } from './story.ts';

export interface Play {
  seed: string;
  commits: number;
  /** Every so many commits come with a fault. The kinds take turns. */
  faultEvery: number;
  onFault?: (commit: number, fault: string) => void;
}

const SETTLING_TRIES = 3;

/** Plays commits under faults. Returns what went wrong, which is nothing if every promise held. */
export async function playChaos(
  s: Scenario,
  { seed, commits, faultEvery, onFault }: Play,
): Promise<string[]> {
  const { cluster } = s;
  const [network, dice, story] = [new Network(), new Dice(`${seed} faults`), new Story(s, new Dice(seed))];
  const operator = new Operator(s);
  const problems: string[] = [];
  network.on('request', (line) => {
    const name = new RegExp(`^DELETE .*/${s.name}/providers/.*/([^/]+)\\?`).exec(line)?.[1];
    if (name !== undefined && (story.isDeclared(name) || !name.startsWith('item')))
      problems.push(`${name} was deleted while it was declared`);
  });
  await using proxy = await network.open(cluster.stack.env.RADIUS_URL);
  const controllerFlags = [`--radius-url=${proxy.url}`, '--max-retry-delay=2s'];
  await using restoring = new AsyncDisposableStack();
  restoring.use(await cluster.restartController(...controllerFlags));
  restoring.adopt(
    setInterval(() => void operator.tend().catch(() => undefined), 10_000),
    clearInterval,
  );

  await story.begin();
  const faults = dice.shuffled(Object.entries(FAULTS));
  for (let commit = 1; commit <= commits; commit++) {
    const committed = story.commit();
    const [name, fault] = (commit % faultEvery === 0 && faults[(commit / faultEvery) % faults.length]) || [];
    if (name) onFault?.(commit, name);
    await Promise.all([committed, fault?.({ cluster, network, dice, controllerFlags }, committed)]);
    // Some commits overtake the one before, and some find it done.
    await sleep(dice.pick([0, 300, 1500, 3000]));
  }

  network.faults = [];
  for (let tries = 1; ; tries++) {
    const left = await Promise.all(story.releases.map((release) => release.ready())).then(
      () => story.differences(),
      (error: unknown) => [errorMessage(error)],
    );
    if (left.length === 0 || tries === SETTLING_TRIES) return [...problems, ...left, ...stalls(story)];
  }
}

function stalls({ releases }: Story): string[] {
  const messages = releases.flatMap(({ history }) =>
    history.flatMap(({ status }) => findCondition(status?.conditions, 'Stalled')?.message ?? []),
  );
  return [...new Set(messages)].map((message) => `stalled: ${message}`);
}
