import { CORE, deployment } from '../harness/bicep.ts';
import type { Cluster } from '../harness/cluster.ts';
import { controllerPid, statusOf } from '../harness/controller-process.ts';
import { Applications } from './applications.ts';
import { Clock, readiness } from './clock.ts';
import { printTimes, printVerdict } from './samples.ts';

const LOOP = 200;

/** One release of 200 resources and one of 2,000, each from nothing and on a new controller. */
export async function benchLargeRelease(cluster: Cluster): Promise<void> {
  const clock = new Clock(cluster);
  const costs: { ms: number; kib: number }[] = [];
  console.log('One large release from nothing');
  for (const loops of [1, 10]) {
    await cluster.restartController();
    const { s } = await Applications.prepare(cluster, 0);
    const source = await s.git('all', { 'README.md': '' });
    await (await s.release('large', { sourceRef: source.ref, timeout: '1h' })).ready();
    const resources = Array.from(
      { length: loops },
      (
        _each,
        loop,
      ) => `resource r${loop} 'Applications.Core/secretStores@${CORE}' = [for i in range(0, ${LOOP}): {
      name: 'r${loop}-\${i}'
      properties: { application: application, type: 'generic', data: { key: { value: 'v\${i}' } } }
    }]`,
    );
    const pid = controllerPid(cluster.stack);
    const before = statusOf(pid, 'VmRSS');
    const ms = await clock.commit(
      source,
      deployment('app', 'param application string', ...resources),
      readiness('large'),
    );
    costs.push({ ms, kib: statusOf(pid, 'VmHWM') - before });
    printTimes(`${loops * LOOP} resources`, [ms]);
    console.log(
      `    the controller grew from ${Math.round(before / 1024)} MiB to a peak of ${Math.round(statusOf(pid, 'VmHWM') / 1024)} MiB`,
    );
    await s.abandon();
  }
  const growth = (field: 'ms' | 'kib'): number => (costs[1]?.[field] ?? NaN) / (costs[0]?.[field] ?? NaN);
  printVerdict('times the time', growth('ms'), { most: 11 });
  printVerdict("times the controller's added memory", growth('kib'), { most: 11 });
}
