import { container } from '../harness/bicep.ts';
import type { Cluster } from '../harness/cluster.ts';
import type { GitSource } from '../harness/sources.ts';
import { Applications } from './applications.ts';
import { Clock, readiness } from './clock.ts';
import { calm } from './cpu.ts';
import { median, printFigure, printTimes, printVerdict } from './samples.ts';

const WARM_UP_RUNS = 3;
const RUNS = 21;
const SPARE = 'spare';

interface Repository {
  applications: Applications;
  source: GitSource;
  removals: number[];
}

/** A commit takes one container out of its template, on a Radius that holds many other resources. */
export async function benchRemoval(cluster: Cluster, others: number): Promise<void> {
  const clock = new Clock(cluster);
  const twin = await Applications.prepare(cluster, 1);
  await twin.putAll(1);
  // A prune lists more types in the container's own group than in others, so both places are measured.
  const [apart, among] = [await deployRepository(cluster), await deployRepository(cluster)];
  await among.applications.putSecretStores(others);

  const bare: number[] = [];
  for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
    for (const repository of [apart, among]) {
      const taken = await addAndRemove(repository, clock, `run${run}`);
      if (run >= 0) repository.removals.push(taken);
    }
    await twin.putContainer(SPARE);
    await calm(cluster.stack);
    const taken = await twin.deleteContainer(SPARE);
    if (run >= 0) bare.push(taken);
  }

  console.log(`One container removed, with ${others} other resources in Radius`);
  printTimes('a bare DELETE', bare);
  printTimes('flux-radius, the others in another group', apart.removals);
  printVerdict('times the bare DELETE', median(apart.removals) / median(bare), { most: 2 });
  printTimes('flux-radius, the others in its own group', among.removals);
  printFigure('times the bare DELETE', median(among.removals) / median(bare));
}

async function deployRepository(cluster: Cluster): Promise<Repository> {
  const applications = await Applications.prepare(cluster, 1);
  const source = await applications.s.git('all', applications.files());
  await (await applications.s.release('all', { sourceRef: source.ref, timeout: '1h' })).ready();
  return { applications, source, removals: [] };
}

/** Returns the time of the removal alone. The label makes each template new, so that it has to be compiled. */
async function addAndRemove(
  { applications, source }: Repository,
  clock: Clock,
  label: string,
): Promise<number> {
  const { s, middle } = applications;
  const exists = async (): Promise<boolean> =>
    (await s.resource(`Applications.Core/containers/${SPARE}`)) !== undefined;

  await clock.commit(source, applications.template(middle, container(SPARE, 'image')), readiness('all'));
  if (!(await exists())) throw new Error('the release is Ready without the container that was added');
  const taken = await clock.commit(source, applications.template(middle, `// ${label}`), readiness('all'));
  if (await exists()) throw new Error('the release is Ready with the container that was removed');
  return taken;
}
