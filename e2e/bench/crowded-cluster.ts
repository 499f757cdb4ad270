// A controller with no release, in a cluster that is full of other people's objects.
import pLimit from 'p-limit';
import { readBody } from '../../pkg/http/transport.ts';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import { CONFIG_MAP, DEPLOYMENT, type KubeObject } from '../../pkg/kube/objects.ts';
import { Cluster } from '../harness/cluster.ts';
import { controllerPid, statusOf } from '../harness/controller-process.ts';
import { eventually } from '../harness/eventually.ts';
import { startTemporaryStack } from '../harness/temporary-stack.ts';
import { printFigure, printTimes, printVerdict, timed } from './samples.ts';

const CONFIG_MAPS = 300;
const CONFIG_MAP_BYTES = 230_000;
const MOST_MIB = 160;
const namespace = 'default';

export async function benchCrowdedCluster(deployments: number): Promise<void> {
  // Nothing else runs, so the Deployments get no pods.
  await using temporary = await startTemporaryStack({ only: ['controller'] });
  const { stack } = temporary;
  const peakMib = (): number => statusOf(controllerPid(stack), 'VmHWM') / 1024;
  const empty = peakMib();
  await stack.stop('controller');
  const cluster = new Cluster(stack);
  const bytes = await fill(cluster, deployments).finally(() => cluster.close());

  console.log(
    `Beside ${deployments} Deployments of ${(bytes / 1000).toFixed(1)} KB and ${CONFIG_MAPS} ConfigMaps of ${CONFIG_MAP_BYTES / 1000} KB`,
  );
  printTimes('until the controller is ready', [await timed(() => stack.start('controller'))]);
  await untilWatching(stack.env.KUBECONFIG);
  printFigure('peak in an empty cluster, MiB', empty);
  printVerdict('peak, MiB', peakMib(), { most: MOST_MIB });
  await stack.stop('kube-apiserver', 'SIGKILL');
  await stack.start('kube-apiserver');
  await untilWatching(stack.env.KUBECONFIG);
  printVerdict('peak after it has listed again, MiB', peakMib(), { most: MOST_MIB });
}

/** Returns the size of a Deployment as the API server sends it. */
async function fill({ kube, signal }: Cluster, deployments: number): Promise<number> {
  const names = (count: number): string[] =>
    Array.from({ length: count }, (_each, index) => `other-${index}`);
  const data = { dashboard: 'x'.repeat(CONFIG_MAP_BYTES) };
  await pLimit(2).map(names(CONFIG_MAPS), async (name) => {
    await kube.create(CONFIG_MAP, applied({ metadata: { namespace, name }, data }), signal);
  });
  const sizes = await pLimit(8).map(names(deployments), async (name) => {
    const env = names(12).map((key) => ({ name: key, value: name.padEnd(260, '.') }));
    const labels = { app: name };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'app', image: 'example.test/app:1', env }] },
    };
    const deployment = {
      metadata: { namespace, name },
      spec: { selector: { matchLabels: labels }, template },
    };
    return JSON.stringify(await kube.create(DEPLOYMENT, applied(deployment), signal)).length;
  });
  return sizes.at(-1) ?? 0;
}

/** `kubectl apply` copies an object into an annotation, so even a list of metadata carries all of it. */
function applied<T extends KubeObject>(object: T): T {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object) };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** A watch begins when its list has ended. Only the controller watches these kinds in the whole cluster. */
async function untilWatching(kubeconfig: string): Promise<void> {
  const connection = new KubeConnection({ kubeconfig });
  try {
    await eventually(
      async () => {
        const metrics = await readBody(
          await connection.send({ method: 'GET', path: '/metrics', signal: AbortSignal.timeout(60_000) }),
        );
        for (const { plural } of [DEPLOYMENT, CONFIG_MAP]) {
          const watch = new RegExp(
            `^apiserver_longrunning_requests{.*resource="${plural}",scope="cluster".*verb="WATCH".*} [1-9]`,
            'm',
          );
          if (!watch.test(metrics)) throw new Error(`the controller does not watch ${plural} yet`);
        }
      },
      1000,
      600_000,
    );
  } finally {
    connection.close();
  }
}
