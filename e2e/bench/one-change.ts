import { setTimeout } from 'node:timers/promises';
import { readyCondition } from '../../api/release.ts';
import { type FluxSource, SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { digObject } from '../../pkg/json/json.ts';
import { KubeConnection } from '../../pkg/kube/connection.ts';
import { RadiusClient } from '../../pkg/radius/client.ts';
import { AGGREGATED_PATH } from '../../pkg/radius/paths.ts';
import { Informer } from '../../pkg/runtime/informer.ts';
import type { Cluster } from '../harness/cluster.ts';
import { Scenario } from '../harness/scenario.ts';
import { STORY_NAME, storyFiles } from '../harness/story.ts';
import { type Comparison, timed } from './samples.ts';

const WARM_UP_RUNS = 2;
const RUNS = 15;
/** For the old pod to go, so that one rollout does not slow the next. */
const REST_MS = 1000;

/** Changes one container's image, in turns through a commit and, for an equal container, through a bare PUT. */
export async function benchOneChange(cluster: Cluster): Promise<Comparison> {
  const { signal, stack } = cluster;
  const s = await Scenario.create(cluster, STORY_NAME);
  const parameters = (image: string): Record<string, string> => ({
    'app.bicepparams': `using './app.bicep'\nparam replicaCount = 1\nparam image = '${image}'\n`,
  });
  await s.release('platform', { sourceRef: (await s.git('platform', await storyFiles('platform'))).ref });
  const templates = await s.oci('shop-app', await storyFiles('shop-app'));
  const source = await s.git('shop-params', parameters('example.test/web:first'));
  const release = await s.release('shop', { sourceRef: source.ref, templateSources: [templates.ref] });
  await release.ready();

  // Both ends of the clock are watch events, as a user's tools would see them.
  const [fetchedAt, readyAt] = [new Map<string | undefined, number>(), new Map<string | undefined, number>()];
  const sources = new Informer<FluxSource>(cluster.kube, SOURCE_KINDS.GitRepository, {
    onError: console.error,
  });
  sources.onChange((_before, after) => noteFirst(fetchedAt, after?.status?.artifact?.revision));
  cluster.releases.onChange((_before, after) => {
    if (after && readyCondition(after)?.status === 'True')
      noteFirst(readyAt, after.status?.lastAppliedRevision);
  });
  void sources.run(signal);

  // The same route and the same polling as the controller's.
  const connection = new KubeConnection({ kubeconfig: stack.env.KUBECONFIG });
  const radius = new RadiusClient({ transport: connection, pathPrefix: AGGREGATED_PATH });
  // A twin in an application of its own, since the controller would undo a change to the original as drift.
  const [twin, application] = [
    s.address('Applications.Core/containers/twin'),
    'Applications.Core/applications/bare',
  ];
  await s.putByHand(application, {
    properties: { environment: s.address('Applications.Core/environments/prod').id },
  });
  const [ours, bare]: [number[], number[]] = [[], []];
  for (let run = 0; run < WARM_UP_RUNS + RUNS; run++) {
    await source.push(parameters(`example.test/web:commit-${run}`));
    await setTimeout(REST_MS);
    const revision = await source.fetch();
    await release.ready();
    ours.push((readyAt.get(revision) ?? NaN) - (fetchedAt.get(revision) ?? NaN));

    const { status, ...properties } = digObject(
      await s.resource('Applications.Core/containers/web'),
      'properties',
    );
    const body = {
      location: 'global',
      properties: { ...properties, application: s.address(application).id },
    };
    const live = await radius.get(twin, signal);
    await setTimeout(REST_MS);
    bare.push(await timed(() => radius.put(twin, body, live, signal)));
  }
  connection.close();

  return {
    title: 'One parameter changed',
    ours: { name: 'new artifact to Ready', samples: ours.slice(WARM_UP_RUNS) },
    baseline: { name: 'bare PUT', samples: bare.slice(WARM_UP_RUNS) },
    allowanceMs: 250,
  };
}

function noteFirst(times: Map<string | undefined, number>, revision: string | undefined): void {
  if (!times.has(revision)) times.set(revision, performance.now());
}
