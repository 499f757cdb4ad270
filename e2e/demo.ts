// Plays the story of docs/examples/story on a stack of its own, and removes the stack afterwards.
import { formatDuration } from '../pkg/base/duration.ts';
import { Cluster } from './harness/cluster.ts';
import { eventually } from './harness/eventually.ts';
import { outputOf } from './harness/program.ts';
import { Scenario } from './harness/scenario.ts';
import { STORY_NAME, storyFiles } from './harness/story.ts';
import { startTemporaryStack } from './harness/temporary-stack.ts';

async function step<T>(title: string, work: () => Promise<T>): Promise<T> {
  console.log(`\n► ${title}`);
  const started = performance.now();
  const result = await work();
  console.log(`✔ done in ${formatDuration(performance.now() - started)}`);
  return result;
}

function show(text: string): void {
  console.log(text.replace(/^/gm, '    '));
}

async function play(s: Scenario): Promise<void> {
  const { env } = s.cluster.stack;
  const kubectl = async (...args: string[]): Promise<void> => {
    show(
      `$ kubectl ${args.join(' ')}\n${(await outputOf('kubectl', args, { env })) || 'No resources found'}`,
    );
  };
  const grant = async (flags: string): Promise<void> => {
    const line = `grant ${s.name}/default ${flags}`;
    show(`$ flux radius ${line}`);
    await outputOf('flux-radius', line.split(' '), { env });
  };
  const podsReach = (count: number): Promise<void> =>
    eventually(async () => {
      const { length } = await s.readyPods('shop');
      if (length !== count) throw new Error(`${length} pods are ready, not ${count}`);
    });
  const showWrites = async (action: () => Promise<unknown>): Promise<void> => {
    show((await s.writesDuring(action)).map((write) => `to Radius: ${write}`).join('\n'));
  };

  await step(`An administrator lets the namespace ${s.name} deploy and declare an environment`, async () => {
    await grant(`--group ${s.name} --verb administer,deploy`);
    await grant(`--resource deployments.apps --target-namespace ${s.name} --verb create`);
  });
  await step('An operator commits env.bicep to a Git repository', async () => {
    const platform = await s.git('platform', await storyFiles('platform'), 'Add the environment');
    await showWrites(async () => (await s.release('platform', { sourceRef: platform.ref })).ready());
  });
  const developer = await step('A developer publishes app.bicep as an OCI artifact', async () =>
    s.oci('shop-app', await storyFiles('shop-app')),
  );

  const parameters = (await storyFiles('shop-params'))['app.bicepparams'] ?? '';
  const { sre, shop } = await step('An SRE commits app.bicepparams to a third repository', async () => {
    show(parameters.trim());
    const source = await s.git(
      'shop-params',
      { 'app.bicepparams': parameters, 'README.md': 'Values for the shop.\n' },
      'Run the shop',
    );
    const release = await s.release('shop', { sourceRef: source.ref, templateSources: [developer.ref] });
    await release.ready();
    await podsReach(1);
    await kubectl('get', 'deployments', '-n', `${s.name}-shop`);
    return { sre: source, shop: release };
  });

  await step('The SRE changes replicaCount from 1 to 10', () =>
    showWrites(async () => {
      const scaled = parameters.replace('replicaCount = 1', 'replicaCount = 10');
      show(`commit ${await sre.commit({ 'app.bicepparams': scaled }, 'Scale the shop')}`);
      await shop.ready();
    }),
  );
  await step('Ten pods run, and the release is Ready', async () => {
    await podsReach(10);
    await kubectl('get', 'pods', '-n', `${s.name}-shop`);
    await kubectl('get', 'radiusreleases', '-n', s.name);
  });

  await step('The SRE deletes the parameter file, and the application is pruned', async () => {
    await showWrites(async () => {
      show(`commit ${await sre.commit({ 'app.bicepparams': null }, 'Retire the shop')}`);
      await shop.ready();
    });
    await podsReach(0);
    await kubectl('get', 'pods', '-n', `${s.name}-shop`);
  });
}

const temporary = await step(
  'Starting Kubernetes, Flux, Radius and the controller (a stand-in marks pods ready)',
  () => startTemporaryStack({ controllerFlags: [] }),
);
const cluster = new Cluster(temporary.stack);
try {
  await play(await Scenario.create(cluster, STORY_NAME));
} finally {
  cluster.close();
  await step('Cleaning up', async () => temporary[Symbol.asyncDispose]());
}
