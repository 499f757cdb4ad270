// One release for each application of a repository, in a simulated environment.
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Cluster } from '../harness/cluster.ts';
import { controllerChildren, controllerPid, residentMib } from '../harness/controller-process.ts';
import { Applications } from './applications.ts';
import { Clock, readiness } from './clock.ts';
import { cpuMeter, type CpuTimes, outOfStep, printCpu } from './cpu.ts';
import { median, printTimes, printVerdict } from './samples.ts';

const CONCURRENCY = 10;
const FLAGS = [`--concurrent=${CONCURRENCY}`];
const CHANGES = 11;
const INTERVAL_MS = 600_000;
/** For the old pod to go, so that one rollout does not slow the next. */
const REST_MS = 1000;

export interface Cost {
  ms: number;
  cpu: CpuTimes;
}

export async function bareFleet(cluster: Cluster, size: number): Promise<Cost> {
  const twins = await Applications.prepare(cluster, size, true);
  const cpu = cpuMeter(cluster.stack);
  return { ms: await twins.putAll(CONCURRENCY), cpu: cpu() };
}

export async function benchFleet(cluster: Cluster, size: number, bare: Cost): Promise<void> {
  const { stack } = cluster;
  await stack.stop('controller');
  const clock = new Clock(cluster);
  const fleet = await Applications.prepare(cluster, size, true);
  const source = await fleet.s.git('all', fleet.files());
  const revision = await source.fetch();
  await pLimit(CONCURRENCY).map(fleet.names, (name) =>
    fleet.s.release(name, { sourceRef: source.ref, path: `${name}.bicepparam`, interval: '10m' }),
  );

  const started = performance.now();
  await stack.start('controller', FLAGS);
  const cpu = cpuMeter(stack);
  const ours = (await clock.when(readiness(...fleet.names)(revision))) - started;
  console.log(`${size} releases from nothing, ${CONCURRENCY} at a time`);
  printTimes('flux-radius', [ours]);
  printTimes('bare PUTs', [bare.ms]);
  printCpu('flux-radius', cpu(), size);
  printCpu('bare PUTs', bare.cpu, size);
  printVerdict('times the bare PUTs', ours / bare.ms, { most: 1.25 });

  await atRest(cluster, fleet);
  await afterRestart(cluster, clock, fleet);
}

async function atRest({ stack }: Cluster, fleet: Applications): Promise<void> {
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
async function afterRestart(cluster: Cluster, clock: Clock, fleet: Applications): Promise<void> {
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
