// What a reconcile works with.
import { pino } from 'pino';
import { CONTROLLER_NAME } from '../../api/names.ts';
import { parseOptions } from '../../controller/manager/options.ts';
import type { Services } from '../../controller/manager/services.ts';
import { Patience } from '../../controller/release/patience.ts';
import { memoryTree } from '../../pkg/base/source/memory-tree.ts';
import type { Artifact } from '../../pkg/flux/sources.ts';
import { KubeClient } from '../../pkg/kube/client.ts';
import type { ObjectName } from '../../pkg/kube/objects.ts';
import { RadiusClient } from '../../pkg/radius/client/client.ts';
import { compiler } from './stand-ins/repository.ts';
import type { World } from './world.ts';

export const CLUSTER_ID = 'cluster';

export const options = parseOptions(['node', 'controller', '--interval-jitter-percentage=0'], {});
const ignore = (): undefined => undefined;

/**
 * The services of one process, which ends when `death` aborts. Each release gets clients of its own,
 * so that the simulation can tell whose call it carries.
 */
export function servicesOf(
  world: World,
  death: AbortSignal,
  { watches, readers }: Pick<Services, 'watches' | 'readers'>,
  onVerdict: (release: string) => void,
): (release: string) => Services {
  const { api, network } = world;
  const publish = (text: string): void => world.tell({ kind: 'published', text });
  const shared = {
    options,
    trust: { trustedNamespaces: ['*'] },
    compiler: Object.create(compiler, {
      bicepVersion: { value: world.bicepVersion },
    }) as Services['compiler'],
    identity: { clusterId: CLUSTER_ID, key: Buffer.from(world.key) },
    log: pino({ level: 'debug', base: null }, { write: publish }),
    events: { record: (_object: unknown, event: unknown) => publish(JSON.stringify(event)) },
    metrics: {
      stage: (_name: string, work: () => unknown) => work(),
      reconciled: ({ name }: ObjectName) => onVerdict(name),
      changed: ignore,
      forget: ignore,
    },
    readers,
    patience: new Patience(),
    uninstall: { isRemoving: () => false },
    releases: () => Promise.resolve(api.releases()),
    watches,
    artifacts: {
      open: (_namespace: string, { revision }: Artifact) =>
        Promise.resolve({ tree: memoryTree(world.commit(revision).files), [Symbol.dispose]: ignore }),
    },
  };
  const services = new Map<string, Services>();
  return (release) => {
    const own =
      services.get(release) ??
      ({
        ...shared,
        kube: new KubeClient(network.transport('Kubernetes', release, death), CONTROLLER_NAME),
        radius: new RadiusClient({ transport: network.transport('Radius', release, death), pathPrefix: '' }),
      } as unknown as Services);
    services.set(release, own);
    return own;
  };
}
