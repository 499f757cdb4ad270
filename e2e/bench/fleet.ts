// One release for each application of a repository, in a simulated environment.
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Cluster } from '../harness/cluster.ts';
import { controllerChildren, controllerPid, residentMib } from '../harness/controller-process.ts';
import type { Stack } from '../stack/stack.ts';
import { Applications } from './applications.ts';
import { type Clock, readiness } from './clock.ts';
import { cpuMeter, type CpuTimes, outOfStep, printCpu } from './cpu.ts';
import { median, printFigure, printTimes, printVerdict, timed } from './samples.ts';

const CONCURRENCY = 10;
const FLAGS = [`--concurrent=${CONCURRENCY}`];
const BATCH = 100;
const CHANGES = 11;
const INTERVAL_MS = 600_000;
/** For the old pod to go, so that one rollout does not slow the next. */
const REST_MS = 1000;

interface Cost {
  ms: number;
  cpu: CpuTimes;
}

interface Turn {
  size: number;
  /** Whether the bare PUTs were followed by the reads that Ready demands. */
  readsBack: boolean;
  bare: Cost;
  ours: Cost;
}

/** The twin is a stack for the bare PUTs, since Radius slows as its store grows. */
export async function fleetFromNothing(
  cluster: Cluster,
  clock: Clock,
  twin: Cluster,
  size: number,
): Promise<Applications> {
  const { stack } = cluster;
  const twins = await Applications.prepare(twin, size, true);
  const fleet = await Applications.prepare(cluster, size, true);
  const source = await fleet.s.git('all', fleet.files());
  const revision = await source.fetch();
  await stack.stop('controller');

  const startMs = await timed(() => stack.start('controller', FLAGS));
  const turns: Turn[] = [];
  // The machine's speed drifts within minutes, so the two take turns.
  for (let first = 0; first < size; first += BATCH) {
    const names = fleet.names.slice(first, first + BATCH);
    using paused = new DisposableStack();
    paused.use(stack.pause('controller'));
    await pLimit(CONCURRENCY).map(names, (name) =>
      fleet.s.release(name, { sourceRef: source.ref, path: `${name}.bicepparam`, interval: '10m' }),
    );
    // In this order, both kinds of turn meet stores of the same mean size.
    const readsBack = [1, 2].includes(turns.length % 4);
    const bare = await costOf(twin.stack, () => twins.putAll(CONCURRENCY, { names, readsBack }));
    paused.dispose();
    const ours = await costOf(stack, () => clock.when(readiness(...names)(revision)));
    ours.ms += (startMs * names.length) / size;
    turns.push({ size: names.length, readsBack, bare, ours });
  }

  console.log(`${size} releases from nothing, ${CONCURRENCY} at a time`);
  const { plain = [], checked = [] } = Object.groupBy(turns, (each) =>
    each.readsBack ? 'checked' : 'plain',
  );
  printFigure('times the bare PUTs', compare(plain, 'bare PUTs'));
  printVerdict('times the PUTs and reads', compare(checked, 'bare PUTs and reads'), { most: 1.25 });
  return fleet;
}

/** Prints what both sides have cost in these turns, and gives the ratio of their times. */
function compare(turns: Turn[], bareName: string): number {
  const sum = (of: (turn: Turn) => number): number => turns.reduce((total, turn) => total + of(turn), 0);
  const size = sum((turn) => turn.size);
  const print = (name: string, side: 'ours' | 'bare'): number => {
    const ms = sum((turn) => turn[side].ms);
    printTimes(`${name}, ${size} of them`, [ms]);
    printCpu(
      name,
      turns.map((turn) => turn[side].cpu),
      size,
    );
    return ms;
  };
  return print('flux-radius', 'ours') / print(bareName, 'bare');
}

async function costOf(stack: Stack, work: () => Promise<unknown>): Promise<Cost> {
  const cpu = cpuMeter(stack);
  return { ms: await timed(work), cpu: cpu() };
}

export async function atRest({ stack }: Cluster, fleet: Applications): Promise<void> {
  const cpu = cpuMeter(stack);
  const writes = await fleet.s.writesDuring(() => setTimeout(INTERVAL_MS));
  const { controller, Bicep } = cpu();
  console.log('At rest, after one interval of 10 minutes');
  printVerdict('controller, MiB', residentMib([controllerPid(stack)]), { most: 250 });
  printVerdict('Bicep, MiB', residentMib(controllerChildren(stack)), { most: 250 });
  printVerdict('percent of a core', (100 * (controller + Bicep)) / INTERVAL_MS, { most: 5 });
  printVerdict('writes to Radius', writes.length, { most: 0 });
}

/** The commits go to one more release, which runs a workload. */
export async function afterRestart(cluster: Cluster, clock: Clock, fleet: Applications): Promise<void> {
  const { stack } = cluster;
  const probe = await Applications.prepare(cluster, 1);
  const source = await probe.s.git('probe', probe.files());
  await (await probe.s.release('probe', { sourceRef: source.ref })).ready();
  const change = (tag: string): Promise<number> =>
    clock.commit(source, probe.parameters(probe.middle, tag), readiness('probe'), () =>
      setTimeout(REST_MS).then(outOfStep),
    );

  const written = (await fleet.s.writes()).length;
  await stack.stop('controller');
  const revision = await source.commit(probe.parameters(probe.middle, 'restart'));
  const restarted = performance.now();
  await stack.start('controller');
  const served = (await clock.when(readiness('probe')(revision))) - restarted;

  const [busy, idle]: [number[], number[]] = [[], []];
  while (busy.length < CHANGES) {
    const taken = await change(`busy${busy.length}`);
    if ((await queueDepth(cluster)) === 0) break;
    busy.push(taken);
  }
  while ((await queueDepth(cluster)) > 0) await setTimeout(1000);
  const rechecked = performance.now() - restarted;
  while (idle.length < CHANGES) idle.push(await change(`idle${idle.length}`));

  console.log('A restart');
  printTimes('until all are checked again', [rechecked]);
  printVerdict('seconds until a new commit is Ready', served / 1000, { most: 10 });
  printVerdict('writes to Radius', (await fleet.s.writes()).length - written, { most: 0 });
  console.log('A change while all are checked again');
  printTimes('during the checks', busy);
  printTimes('after them', idle);
  printVerdict('times as long', median(busy) / median(idle), { most: 2 });
}

async function queueDepth({ stack }: Cluster): Promise<number> {
  const metrics = await (await fetch(stack.env.METRICS_URL)).text();
  return Number(/^workqueue_depth\S* (\d+)/m.exec(metrics)?.[1]);
}
