import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Cluster } from '../harness/cluster.ts';
import {
  controllerChildren,
  controllerCpuMs,
  controllerPid,
  residentMib,
} from '../harness/controller-process.ts';
import { Applications } from './applications.ts';
import { Clock, readiness } from './clock.ts';
import { median, printTimes, printVerdict } from './samples.ts';

const CONCURRENCY = 10;
const FLAGS = [`--concurrent=${CONCURRENCY}`];
const CHANGES = 5;
const INTERVAL_MS = 600_000;

/** One release for each application of a repository, in a simulated environment, beside one that runs a workload. */
export async function benchFleet(cluster: Cluster, size: number): Promise<void> {
  const { stack } = cluster;
  await cluster.restartController(...FLAGS);
  const clock = new Clock(cluster);
  const [fleet, twins, probe] = [
    await Applications.prepare(cluster, size, true),
    await Applications.prepare(cluster, size, true),
    await Applications.prepare(cluster, 1),
  ];
  const probeSource = await probe.s.git('probe', probe.files());
  await (await probe.s.release('probe', { sourceRef: probeSource.ref })).ready();
  const changes = async (label: string): Promise<number[]> => {
    const times: number[] = [];
    while (times.length < CHANGES)
      times.push(
        await clock.commit(
          probeSource,
          probe.parameters(probe.middle, `${label}${times.length}`),
          readiness('probe'),
        ),
      );
    return times;
  };

  const bare = await twins.putAll(CONCURRENCY);
  const source = await fleet.s.git('all', fleet.files());
  const first = await source.fetch();
  const started = performance.now();
  await pLimit(CONCURRENCY).map(fleet.names, (name) =>
    fleet.s.release(name, { sourceRef: source.ref, path: `${name}.bicepparam`, interval: '10m' }),
  );
  const ours = (await clock.when(readiness(...fleet.names)(first))) - started;
  console.log(`${size} releases from nothing, ${CONCURRENCY} at a time`);
  printTimes('flux-radius', [ours]);
  printTimes('bare PUTs', [bare]);
  printVerdict('times the bare PUTs', ours / bare, { most: 1.25 });

  const [written, cpuBefore] = [(await fleet.s.writes()).length, controllerCpuMs(stack)];
  await setTimeout(INTERVAL_MS);
  console.log('At rest, over one interval of 10 minutes');
  printVerdict('controller, MiB', residentMib([controllerPid(stack)]), { most: 250 });
  printVerdict('Bicep, MiB', residentMib(controllerChildren(stack)), { most: 250 });
  printVerdict('percent of a core', (100 * (controllerCpuMs(stack) - cpuBefore)) / INTERVAL_MS, { most: 5 });
  printVerdict('writes to Radius', (await fleet.s.writes()).length - written, { most: 0 });

  await stack.stop('controller');
  const revision = await probeSource.commit(probe.parameters(probe.middle, 'restart'));
  const restarted = performance.now();
  await stack.start('controller', FLAGS);
  const served = (await clock.when(readiness('probe')(revision))) - restarted;
  const busy = await changes('busy');
  const left = await queueDepth(cluster);
  while ((await queueDepth(cluster)) > 0) await setTimeout(1000);
  const idle = await changes('idle');
  console.log('A restart');
  printVerdict('seconds until a new commit is Ready', served / 1000, { most: 10 });
  printVerdict('writes to Radius', (await fleet.s.writes()).length - written, { most: 0 });
  console.log(`A change while all are rechecked after that (${left} were still waiting after the last)`);
  printTimes('during the recheck', busy);
  printTimes('after it', idle);
  printVerdict('times as long', median(busy) / median(idle), { most: 2 });
}

async function queueDepth({ stack }: Cluster): Promise<number> {
  const metrics = await (await fetch(stack.env.METRICS_URL)).text();
  return Number(/^workqueue_depth\S* (\d+)/m.exec(metrics)?.[1]);
}
