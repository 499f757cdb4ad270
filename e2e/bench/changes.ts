import { setTimeout } from 'node:timers/promises';
import type { Cluster } from '../harness/cluster.ts';
import { Applications } from './applications.ts';
import { Clock, readiness, REST_MS } from './clock.ts';
import { mayStartPeer, peerFiles, peerReadiness, startPeer } from './peer.ts';
import { median, printTimes, printVerdict } from './samples.ts';

const WARM_UP_RUNS = 2;
const RUNS = 11;
/** By the number of applications. It compiles every file for each commit. */
const PEER_RUNS: Record<number, number> = { 1: 5, 20: 3 };
const ALLOWED_GROWTH: Record<number, number> = { 20: 1.2, 200: 2 };

interface Times {
  fromNothing: number;
  changes: number[];
}

/** A repository's applications from nothing, and then one changed image at a time. */
export async function benchChanges(cluster: Cluster, sizes: number[]): Promise<void> {
  const clock = new Clock(cluster);
  if (!mayStartPeer())
    console.log(
      "SKIPPED Radius's own controller: it needs a network namespace, which `unshare` and `ip` could not make\n",
    );
  let alone = NaN;
  for (const size of sizes) {
    const { ours, bare, writes } = await oursAndBare(cluster, clock, size);
    const peer = mayStartPeer() && size in PEER_RUNS ? await peerTimes(cluster, clock, size) : undefined;
    const contenders = Object.entries({
      'flux-radius': ours,
      'bare PUTs': bare,
      "Radius's controller": peer,
    });

    console.log(`One parameter changed, among ${size} applications`);
    for (const [name, times] of contenders) if (times) printTimes(name, times.changes);
    const change = median(ours.changes);
    if (size === 1) alone = change;
    if (size === 1) printVerdict('times the bare PUT', change / median(bare.changes), { most: 1.5 });
    else
      printVerdict('times that for one application', change / alone, { most: ALLOWED_GROWTH[size] ?? NaN });
    if (peer)
      printVerdict("times faster than Radius's controller", median(peer.changes) / change, { least: 15 });
    printVerdict('resources written for each', writes / (WARM_UP_RUNS + RUNS), { most: 1 });
    if (size !== 20) continue;
    console.log(`${size} applications from nothing`);
    for (const [name, times] of contenders) if (times) printTimes(name, [times.fromNothing]);
    printVerdict('times the bare PUTs', ours.fromNothing / bare.fromNothing, { most: 1.3 });
  }
}

/** The two take turns. They have applications of their own, since the controller would undo a bare PUT as drift. */
async function oursAndBare(
  cluster: Cluster,
  clock: Clock,
  size: number,
): Promise<{ ours: Times; bare: Times; writes: number }> {
  const [own, twins] = [
    await Applications.prepare(cluster, size),
    await Applications.prepare(cluster, Math.min(size, 20)),
  ];
  const source = await own.s.git('all', { 'README.md': '' });
  await (await own.s.release('all', { sourceRef: source.ref, timeout: '1h' })).ready();
  const bare: Times = { fromNothing: await twins.putAll(size), changes: [] };
  const ours: Times = { fromNothing: await clock.commit(source, own.files(), readiness('all')), changes: [] };

  const writes = await own.s.writesDuring(async () => {
    for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
      const taken = await clock.commit(source, own.parameters(own.middle, `run${run}`), readiness('all'));
      await setTimeout(REST_MS);
      const put = await twins.putChange(`run${run}`);
      if (run < 0) continue;
      ours.changes.push(taken);
      bare.changes.push(put);
    }
  });
  await own.s.abandon();
  return { ours, bare, writes: writes.length };
}

async function peerTimes(cluster: Cluster, clock: Clock, size: number): Promise<Times> {
  const own = await Applications.prepare(cluster, size);
  await using running = new AsyncDisposableStack();
  running.use(await startPeer(cluster, clock));
  const source = await own.s.git('all', { 'README.md': '' });
  const files = { ...own.files(), ...(await peerFiles(own)) };
  const times: Times = {
    fromNothing: await clock.commit(source, files, peerReadiness(own, own.names, 'first')),
    changes: [],
  };
  for (let run = 0; run < (PEER_RUNS[size] ?? 0); run++) {
    const tag = `run${run}`;
    const taken = await clock.commit(
      source,
      own.parameters(own.middle, tag),
      peerReadiness(own, [own.middle], tag),
    );
    times.changes.push(taken);
    // It goes on to compile the files after the changed one, which must not delay the next commit.
    if (size > 1) await setTimeout(taken);
  }
  // At its next start it would compile this repository again.
  await source.delete();
  return times;
}
