import type { Cluster } from '../harness/cluster.ts';
import type { GitSource } from '../harness/sources.ts';
import { Applications } from './applications.ts';
import { Clock, readiness } from './clock.ts';
import { calm } from './cpu.ts';
import { type LeastWork, timeLeastWork } from './least-work.ts';
import { peerTimes } from './peer.ts';
import { median, printFigure, printTimes, printVerdict } from './samples.ts';

const WARM_UP_RUNS = 3;
const RUNS = 41;
const RUNS_FROM_NOTHING = 5;
/** The number of applications in the repository that is compared with a bare list too. */
const LARGE = 200;

interface Repository {
  applications: Applications;
  source: GitSource;
  fromNothing: number;
  changes: number[];
  /** The times of the bare requests that the rules of the core add to a PUT. */
  least: Record<keyof LeastWork, number[]>;
}

/** One changed image of the only application that Radius has. */
export async function benchOneApplication(cluster: Cluster): Promise<void> {
  const clock = new Clock(cluster);
  const { repositories, bare } = await changeInTurns(cluster, clock, [1]);
  const peer = await peerTimes(cluster, clock, { size: 1, runs: 5 });
  for (const repository of repositories) {
    await printChanges(repository, bare, peer?.changes);
    printVerdict('times the bare PUT', median(repository.changes) / median(bare), { most: 1.5 });
  }
}

/** A repository's applications from nothing, and then one changed image among them. */
export async function benchManyApplications(cluster: Cluster): Promise<void> {
  const clock = new Clock(cluster);
  const peer = await peerTimes(cluster, clock, { size: 20, runs: 3 });
  const fromNothing = await twentyFromNothing(cluster, clock);
  console.log('20 applications from nothing');
  printTimes('flux-radius', fromNothing.ours);
  printTimes('bare PUTs', fromNothing.bare);
  printTimes("Radius's controller", peer ? [peer.fromNothing] : []);
  printVerdict('times the bare PUTs', median(fromNothing.ours) / median(fromNothing.bare), { most: 1.3 });

  const { repositories, bare } = await changeInTurns(cluster, clock, [1, 20, LARGE]);
  const alone = median(repositories[0]?.changes ?? []);
  for (const repository of repositories) {
    const size = repository.applications.names.length;
    await printChanges(repository, bare, size === 20 ? peer?.changes : undefined);
    const taken = median(repository.changes);
    if (size === 20) printVerdict('times that for one application', taken / alone, { most: 1.2 });
    if (size === LARGE) printLeastWork(repository, median(bare));
  }
}

/** Ready needs every resource, workload and pod to have been read, and the intent and the verdict to have been stored. */
function printLeastWork({ changes, least }: Repository, put: number): void {
  printTimes('a bare list of the group', least.resources);
  printTimes('bare lists of its Deployments and pods', least.workloads);
  printTimes('a bare write of its status', least.status);
  const putAndList = put + median(least.resources);
  printFigure('times the bare PUT and list', median(changes) / putAndList, 'the rules allow no 1.5');
  const all = putAndList + median(least.workloads) + 2 * median(least.status);
  printVerdict('times all of those, with two writes', median(changes) / all, { most: 1.5 });
}

async function printChanges(
  { applications, changes }: Repository,
  bare: number[],
  peer?: number[],
): Promise<void> {
  const size = applications.names.length;
  console.log(`One parameter changed, among ${size} applications`);
  printTimes('flux-radius', changes);
  printTimes('a bare PUT', bare);
  printTimes("Radius's controller", peer ?? []);
  // Most of the peer's time is its own fixed waits, so the ratio says little about ours.
  if (peer) printFigure("times faster than Radius's controller", median(peer) / median(changes));
  const writes = (await applications.s.writes()).length - 2 * size;
  printVerdict('resources written for each', writes / (WARM_UP_RUNS + RUNS), { most: 1 });
}

export async function deployRepository(cluster: Cluster, clock: Clock, size: number): Promise<Repository> {
  const applications = await Applications.prepare(cluster, size);
  const source = await applications.s.git('all', { 'README.md': '' });
  await (await applications.s.release('all', { sourceRef: source.ref, timeout: '1h' })).ready();
  const fromNothing = await clock.commit(source, applications.files(), readiness('all'));
  return {
    applications,
    source,
    fromNothing,
    changes: [],
    least: { resources: [], workloads: [], status: [] },
  };
}

async function twentyFromNothing(cluster: Cluster, clock: Clock): Promise<Record<'ours' | 'bare', number[]>> {
  const times: Record<'ours' | 'bare', number[]> = { ours: [], bare: [] };
  for (let run = 0; run < RUNS_FROM_NOTHING; run++) {
    const twins = await Applications.prepare(cluster, 20);
    await calm(cluster.stack);
    times.bare.push(await twins.putAll(20));
    const { applications, fromNothing } = await deployRepository(cluster, clock, 20);
    times.ours.push(fromNothing);
    await applications.s.abandon();
  }
  return times;
}

/** In turns, so that a machine whose speed varies slows them all alike. */
async function changeInTurns(
  cluster: Cluster,
  clock: Clock,
  sizes: number[],
): Promise<{ repositories: Repository[]; bare: number[] }> {
  // An application of its own, since the controller would undo a bare PUT as drift.
  const twin = await Applications.prepare(cluster, 1);
  await twin.putAll(1);
  const repositories: Repository[] = [];
  for (const size of sizes) repositories.push(await deployRepository(cluster, clock, size));

  const bare: number[] = [];
  for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
    for (const { applications, source, changes, least } of repositories) {
      const files = applications.parameters(applications.middle, `run${run}`);
      const taken = await clock.commit(source, files, readiness('all'));
      if (run < 0) continue;
      changes.push(taken);
      if (applications.names.length !== LARGE) continue;
      await calm(cluster.stack);
      const times = await timeLeastWork(applications, 'all');
      for (const part of ['resources', 'workloads', 'status'] as const) least[part].push(times[part]);
    }
    await calm(cluster.stack);
    const taken = await twin.putChange(`run${run}`);
    if (run >= 0) bare.push(taken);
  }
  return { repositories, bare };
}
