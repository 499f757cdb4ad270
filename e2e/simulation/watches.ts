// The controller's caches, which here are never behind the cluster.
import type { Watches } from '../../controller/watch/watches.ts';
import { RecentArtifacts } from '../../pkg/flux/recent-artifacts.ts';
import type { KubeObject, ObjectName } from '../../pkg/kube/objects.ts';
import { POLICIES, RELEASES } from './stand-ins/api-server.ts';
import { objectsOf } from './stand-ins/deployments.ts';
import type { World } from './world.ts';

type Handler = (before: object | undefined, after: object | undefined) => void;

/** They tell of changes until `end` aborts. `start` announces the releases that exist already, as a first list does. */
export function watchesOf(world: World, end: AbortSignal): { watches: Watches; start: () => void } {
  const { api, deployments } = world;
  const handlers = new Map<string, Handler[]>();
  const tell = (plural: string, before: object | undefined, after: object | undefined): void => {
    for (const handler of end.aborted ? [] : (handlers.get(plural) ?? [])) handler(before, after);
  };
  const informer = (plural: string): object => ({
    get: (name: ObjectName): KubeObject | undefined => api.get(plural, name),
    values: () => api.list(plural).values(),
    onChange: (handler: Handler) => handlers.set(plural, [...(handlers.get(plural) ?? []), handler]),
    synced: Promise.resolve(),
  });
  const workload = (key: string): object | undefined => {
    const deployment = deployments.get(key);
    return deployment && objectsOf(deployment).deployments;
  };

  const seen = new Map(deployments.values().map(({ key }) => [key, workload(key)]));
  const recentArtifacts = new RecentArtifacts();
  for (const source of api.list('gitrepositories')) recentArtifacts.noteChange(undefined, source);
  world.listen((happening) => {
    if (happening.kind === 'object' && happening.plural === 'gitrepositories')
      recentArtifacts.noteChange(happening.before, happening.after);
    if (happening.kind === 'object') tell(happening.plural, happening.before, happening.after);
    if (happening.kind !== 'workload' || end.aborted) return;
    const [before, after] = [seen.get(happening.key), workload(happening.key)];
    seen.set(happening.key, after);
    tell('deployments', before, after);
  });

  const watches = {
    releases: informer(RELEASES),
    credentials: informer('radiuscredentials'),
    policies: informer(POLICIES),
    namespaces: informer('namespaces'),
    sources: new Map([['GitRepository', informer('gitrepositories')]]),
    recentArtifacts,
    kustomizations: informer('kustomizations'),
    data: new Map([
      ['Secret', informer('secrets')],
      ['ConfigMap', informer('configmaps')],
    ]),
    workloads: new Map([['Deployment', informer('deployments')]]),
    source: (name: ObjectName) => api.get('gitrepositories', name),
    serves: () => true,
  } as unknown as Watches;
  const start = (): void => {
    for (const release of api.releases()) tell(RELEASES, undefined, release);
  };
  return { watches, start };
}
