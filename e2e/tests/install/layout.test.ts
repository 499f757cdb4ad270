import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stringify } from 'yaml';
import { propertyRuns } from '../../../pkg/base/testing/property.ts';
import { KUSTOMIZATION } from '../../../pkg/flux/kustomizations.ts';
import { RECONCILE_ANNOTATION, SOURCE_KINDS } from '../../../pkg/flux/sources.ts';
import { DEPLOYMENT } from '../../../pkg/kube/objects.ts';
import { Informer } from '../../../pkg/runtime/informer.ts';
import { documentsOf } from '../../examples/objects.ts';
import { filesIn } from '../../examples/find.ts';
import { Cluster } from '../../harness/cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf, runProgram } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { startTemporaryStack } from '../../harness/temporary-stack.ts';
import { repository } from '../../stack/toolchain.ts';

// The tests are the steps of one story, on a stack of their own, since the last one wipes it.
const STAGES = ['dev', 'staging', 'prod'];
const { seed: SEED } = propertyRuns(1, 1);
const API_KEY = 'CONNECTION_PAYMENTS_APIKEY';
const AWS_CREDENTIAL = {
  id: '/planes/aws/aws/providers/System.AWS/credentials/default',
  apiVersion: '2023-10-01-preview',
};
const FLUX = ['kustomize-controller', 'image-automation-controller'];
const RADIUS = ['ucpd', 'applications-rp', 'dynamic-rp'];
const WORKLOADS = ['kube-controller-manager', 'kubelet', 'contour'];
const CONTROLLER_FLAGS = ['--requeue-dependency=2s'];

let temporary;
let stack;
let cluster;
let bootstrap;

const work = (...path) => join(stack.dir, 'work', ...path);
const environment = () => ({ ...stack.env, HOME: work('home'), GIT_CONFIG_GLOBAL: '/dev/null' });
const run = (program, args, options) => outputOf(program, args, { env: environment(), ...options });
const get = async (...args) => JSON.parse(await run('kubectl', ['get', ...args, '-o', 'json']));
const git = (name, ...args) =>
  run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: work(name) });
const shop = (stage) => new TestRelease(cluster, `shop-${stage}`, 'shop');

/** A repository of the layout, with the stack's servers and shorter waits. */
function localFiles(name) {
  const files = Object.entries(filesIn(join(repository, 'docs/examples/layout', name)));
  const local = (text) =>
    text
      .replaceAll('https://git.example.com', stack.env.GIT_URL)
      .replaceAll(/^ {2}(url: oci:\/\/|image: )registry.*/gm, '$&\n  insecure: true')
      .replaceAll('registry.example.com', stack.env.REGISTRY)
      .replaceAll(/(interval): 1m/gi, '$1: 3s');
  return Object.fromEntries(files.map(([path, text]) => [path, local(text)]));
}

async function createRepository(name, files) {
  await writeFiles(work(name), files);
  const bare = join(stack.dir, 'git', `${name}.git`);
  await git(name, 'init', '--initial-branch=main', '--bare', bare);
  await git(name, 'init', '--initial-branch=main');
  await git(name, 'remote', 'add', 'origin', bare);
  await push(name);
}

async function push(name) {
  await git(name, 'add', '--all');
  await git(name, 'commit', '--message', 'Change');
  await git(name, 'push', 'origin', 'main');
}

async function publish(reference, files) {
  const folder = work('artifacts', reference.replace(':', '-'));
  await writeFiles(folder, files);
  await run('tar', ['-czf', `${folder}.tgz`, '-C', folder, '.']);
  await run('crane', [
    'append',
    '--oci-empty-base',
    '-f',
    `${folder}.tgz`,
    '-t',
    `${stack.env.REGISTRY}/${reference}`,
  ]);
}

/** The commands of docs/layout.md. */
async function encryptedSecrets(publicKey) {
  const files = localFiles('shop-params');
  await writeFiles(work('shop-params'), { '.sops.yaml': files['.sops.yaml'].replace(/age1\S+/, publicKey) });
  for (const stage of STAGES) {
    const input = await run('kubectl', [
      'create',
      'secret',
      'generic',
      'shop',
      '--namespace',
      `shop-${stage}`,
      `--from-literal=apiKey=key-of-${stage}`,
      '--dry-run=client',
      '-o',
      'yaml',
    ]);
    const path = `${stage}/secret.sops.yaml`;
    files[path] = await run('sops', ['encrypt', '--filename-override', path], {
      input,
      cwd: work('shop-params'),
    });
    expect(files[path]).not.toContain(btoa(`key-of-${stage}`));
  }
  delete files['.sops.yaml'];
  return files;
}

/** What `flux bootstrap` leaves, and the one Secret that is not in Git. */
function bootstrapObjects(privateKey) {
  const metadata = { name: 'flux-system', namespace: 'flux-system' };
  return [
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { ...metadata, name: 'sops-age' },
      stringData: { 'key.agekey': privateKey },
    },
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata,
      spec: { url: `${stack.env.GIT_URL}/platform.git`, ref: { branch: 'main' }, interval: '1h' },
    },
    {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata,
      spec: {
        sourceRef: { kind: 'GitRepository', name: 'flux-system' },
        path: './cluster',
        interval: '1h',
        retryInterval: '3s',
        prune: true,
      },
    },
  ];
}

/** False while its namespace or its CRD is missing. */
async function apply(object) {
  const args = [
    'apply',
    '--server-side',
    '--field-manager=kustomize-controller',
    '--validate=false',
    '-f',
    '-',
  ];
  const { code, stderr } = await runProgram('kubectl', args, {
    input: stringify(object),
    env: environment(),
  });
  if (code !== 0)
    expect(stderr).toMatch(
      /namespaces "\S+" not found|no matches for kind|could not find the requested resource/,
    );
  return code === 0;
}

async function allReady() {
  const kinds =
    'kustomizations,gitrepositories,ocirepositories,radiusreleases,radiuscredentials,imagepolicies,imageupdateautomations';
  const readiness = async () =>
    (await get(kinds, '--all-namespaces')).items.map(({ kind, metadata, status }) => ({
      name: `${kind} ${metadata.namespace}/${metadata.name}`,
      ...status?.conditions?.find(({ type }) => type === 'Ready'),
    }));
  for (const stage of STAGES) await eventually(() => shop(stage).get(), 500).then(() => shop(stage).ready());
  return eventually(async () => {
    const objects = await readiness();
    expect(objects.filter(({ status }) => status !== 'True')).toEqual([]);
    return objects.map(({ name }) => name);
  }, 500);
}

/** What runs in a stage. */
async function running(stage) {
  const { items } = await get(
    'deployment/web',
    'secret/web',
    'httpproxy/public',
    '--namespace',
    `${stage}-shop`,
  );
  const [{ spec }, { data }, proxy] = items;
  const [{ image, env }] = spec.template.spec.containers;
  return {
    image: image.replace(/.*\//, ''),
    replicas: spec.replicas,
    variables: env.map(({ name }) => name).sort(),
    apiKey: atob(data[API_KEY]),
    host: proxy.spec.virtualhost.fqdn,
  };
}

const runs = (stage, expected) =>
  eventually(async () => expect(await running(stage)).toMatchObject(expected), 500);

beforeAll(async () => {
  const only = [...FLUX, ...RADIUS, ...WORKLOADS, 'git', 'registry', 'controller'];
  temporary = await startTemporaryStack({ only, controllerFlags: CONTROLLER_FLAGS });
  stack = temporary.stack;
  cluster = new Cluster(stack);
});
afterAll(async () => {
  cluster?.close();
  await temporary?.[Symbol.asyncDispose]();
  expect(cluster.violations).toEqual([]);
});

test('a bootstrap brings up each stage, with its own parameters and decrypted secret', async () => {
  const privateKey = await run('age-keygen', []);
  await createRepository(
    'shop-params',
    await encryptedSecrets(await run('age-keygen', ['-y'], { input: privateKey })),
  );
  // Here Radius runs as processes. radius-helm.test.ts installs its chart from this file.
  const { 'cluster/radius.yaml': _radius, ...platform } = localFiles('platform');
  await createRepository('platform', platform);
  await publish('shop-app:1.0.0', localFiles('shop-app'));
  await publish('web:1.0.0', { version: '1.0.0' });

  bootstrap = bootstrapObjects(privateKey);
  for (const object of bootstrap) await apply(object);
  await allReady();

  const common = { image: 'web:1.0.0', variables: [API_KEY] };
  expect(await Promise.all(STAGES.map(running))).toEqual([
    { ...common, replicas: 1, apiKey: 'key-of-dev', host: 'shop.dev.example.com' },
    { ...common, replicas: 1, apiKey: 'key-of-staging', host: 'shop.staging.example.com' },
    { ...common, replicas: 3, apiKey: 'key-of-prod', host: 'shop.example.com' },
  ]);
});

test('a new image and new templates reach dev alone, until a commit promotes them', async () => {
  const writesToProd = await cluster.writesTo('shop-prod');
  const next = { image: 'web:1.1.0', variables: [API_KEY, 'THEME'] };
  const template = localFiles('shop-app')['app.bicep'].replace(
    'ports: {',
    "env: { THEME: { value: 'dark' } }\nports: {",
  );
  await publish('shop-app:1.1.0', { 'app.bicep': template });
  await publish('web:1.1.0', { version: '1.1.0' });
  await runs('dev', next);
  await git('shop-params', 'pull', 'origin', 'main');
  expect(await git('shop-params', 'show', '--name-only', '--format=%s')).toBe(
    'Update the images of dev\n\ndev/release.yaml',
  );
  expect(await running('staging')).toMatchObject({ image: 'web:1.0.0', variables: [API_KEY] });

  const path = 'staging/release.yaml';
  await writeFiles(work('shop-params'), {
    [path]: localFiles('shop-params')[path].replaceAll('1.0.0', '1.1.0'),
  });
  await push('shop-params');
  await runs('staging', next);
  await allReady();
  expect(await cluster.writesTo('shop-prod')).toEqual(writesToProd);
  expect(await running('prod')).toMatchObject({ image: 'web:1.0.0', variables: [API_KEY] });
});

/** Each pair of an image's tag and a version of the templates that the Deployment of prod has had since the call. */
function watchProd() {
  const pairs = new Set();
  const deployments = new Informer(cluster.kube, DEPLOYMENT, { onError: () => undefined });
  deployments.onChange((_before, { metadata, spec }) => {
    const [{ image, env }] = spec.template.spec.containers;
    const templates = env?.find(({ name }) => name === 'TEMPLATES')?.value ?? '1.0.0';
    if (metadata.namespace === 'prod-shop') pairs.add(`${image.replace(/.*:/, '')} on ${templates}`);
  });
  void deployments.run(cluster.signal);
  return pairs;
}

/** One commit names the templates and the image of a version. The image is in the release's file or in the parameter file. */
async function commitPromotion(version, isInRelease) {
  const { 'prod/release.yaml': release, 'prod/app.bicepparam': parameters } = localFiles('shop-params');
  const promoted = release.replaceAll('1.0.0', version);
  await writeFiles(work('shop-params'), {
    'prod/release.yaml': isInRelease ? promoted : promoted.replace(/ {2}parameters:\n.*\n/, ''),
    'prod/app.bicepparam': isInRelease
      ? parameters
      : `${parameters}param image = '${stack.env.REGISTRY}/web:${version}'\n`,
  });
  await push('shop-params');
  const revision = `main@sha1:${await git('shop-params', 'rev-parse', 'HEAD')}`;
  const source = { namespace: 'shop-prod', name: 'shop-params' };
  const body = { metadata: { annotations: { [RECONCILE_ANNOTATION]: version } } };
  await cluster.kube.patch(SOURCE_KINDS.GitRepository, source, { type: 'merge', body }, cluster.signal);
  await eventually(async () => {
    const { status } = await cluster.kube.get(SOURCE_KINDS.GitRepository, source, cluster.signal);
    expect(status.artifact.revision).toBe(revision);
  });
  return revision;
}

test('twenty promotions give one version and one success each, whichever part is slower, and rollback undoes one', async () => {
  const versions = Array.from({ length: 20 }, (_, index) => `2.${index}.0`);
  const pairs = watchProd();
  const release = shop('prod');
  const { history } = await release.ready();
  const kustomization = { namespace: 'flux-system', name: 'shop-prod' };
  const revisions = [];
  for (const [index, version] of versions.entries()) {
    const template = localFiles('shop-app')['app.bicep'].replace(
      'ports: {',
      `env: { TEMPLATES: { value: '${version}' } }\nports: {`,
    );
    await publish(`shop-app:${version}`, { 'app.bicep': template });
    // From here on the Kustomization waits for the release, which in turn waits for it.
    if (index === 12) {
      const waiting = { type: 'merge', body: { spec: { wait: true } } };
      await cluster.kube.patch(KUSTOMIZATION, kustomization, waiting, cluster.signal);
    }
    {
      using _slow = stack.pause(['registry', 'kustomize-controller', 'controller'][index % 3]);
      revisions.push(await commitPromotion(version, index % 2 === 0));
      // The parts that run need a fraction of this time to act on the commit.
      await setTimeout(1000);
    }
    await eventually(() => expect(release.history.at(-1).status.lastAppliedRevision).toBe(revisions.at(-1)));
    await eventually(async () => {
      const { status } = await cluster.kube.get(KUSTOMIZATION, kustomization, cluster.signal);
      expect(status.lastAppliedRevision).toBe(revisions.at(-1));
    });
    expect((await release.ready()).history[0].version).toBe(history[0].version + index + 1);
  }
  const { items: events } = await get(
    'events',
    '-n',
    'shop-prod',
    '--field-selector=involvedObject.kind=RadiusRelease',
  );
  const successesOf = (revision) =>
    events.filter(({ message }) => message === `Applied revision: ${revision}`).map(({ count }) => count);
  expect(revisions.map(successesOf)).toEqual(revisions.map(() => [1]));
  expect(
    events.filter(({ type, lastTimestamp }) => type === 'Warning' && lastTimestamp > history[0].deployedAt),
  ).toEqual([]);

  await run('flux-radius', ['rollback', 'shop', '-n', 'shop-prod']);
  const { spec } = await get('deployment/web', '-n', 'prod-shop');
  expect(spec.template.spec.containers[0]).toMatchObject({
    image: expect.stringMatching(/:2\.18\.0$/),
    env: expect.arrayContaining([{ name: 'TEMPLATES', value: '2.18.0' }]),
  });
  await run('flux-radius', ['rollback', 'shop', '-n', 'shop-prod', '--clear']);
  await runs('prod', { image: 'web:2.19.0' });
  expect([...pairs]).toEqual(['1.0.0', ...versions].map((version) => `${version} on ${version}`));
});

/** Every object in the repositories, but those that only Flux can decrypt. */
function objectsInGit() {
  const yamlIn = (...path) =>
    Object.entries(filesIn(work(...path))).flatMap(([name, text]) =>
      /(?<!\.sops)\.yaml$/.test(name) ? text : [],
    );
  return [
    ...yamlIn('platform', 'cluster'),
    ...yamlIn('platform', 'shared'),
    ...STAGES.flatMap((stage) => [
      ...yamlIn('platform', 'stage').map((text) => text.replaceAll('${stage}', stage)),
      ...yamlIn('shop-params', stage),
    ]),
  ].flatMap(documentsOf);
}

async function everything() {
  const objects = await allReady();
  const { items } = await get('radiusreleases', '--all-namespaces');
  const entries = items
    .flatMap(({ status }) => status.inventory.entries)
    // The type is compared below.
    .filter(({ id }) => !id.includes('Example.Messaging'))
    .sort((one, other) => one.id.localeCompare(other.id));
  const records = await Promise.all(
    entries.map(async (entry) => (await cluster.radius.get(entry, cluster.signal)).record),
  );
  return {
    objects,
    types: (await cluster.radius.types(cluster.signal)).filter(({ type }) => type.startsWith('Example.')),
    credential: (await cluster.radius.get(AWS_CREDENTIAL, cluster.signal))?.record.properties,
    resources: records.map(({ id, properties }) => ({
      id,
      properties: { ...properties, status: undefined },
    })),
    stages: await Promise.all(STAGES.map(running)),
  };
}

test(`after etcd is wiped, the same Git state brings it all back, in any order (FUZZ_SEED=${SEED})`, async () => {
  const before = await everything();
  expect(before).toMatchObject({
    types: [{ type: 'Example.Messaging/queues' }],
    credential: { kind: 'IRSA' },
  });
  const key = () => get('secret/flux-radius-key', '--namespace', 'flux-system');
  const oldKey = await key();
  expect(cluster.violations).toEqual([]);
  cluster.close();

  await stack.wipe();
  await stack.start('kube-apiserver');
  expect((await get('crds')).items).toEqual([]);

  // The programs come back in no order either. An object that cannot be applied yet goes to the back.
  const steps = [
    ...[...FLUX, ...RADIUS, ...WORKLOADS].map((name) => () => stack.start(name)),
    () => stack.start('controller').then(() => void (cluster = new Cluster(stack))),
    ...[...bootstrap, ...objectsInGit()].map((object) => () => apply(object)),
  ];
  const [queue] = await fc.sample(fc.shuffledSubarray(steps, { minLength: steps.length }), {
    seed: SEED,
    numRuns: 1,
  });
  for (const step of queue) {
    if ((await step()) === false) queue.push(step);
    expect(queue.length).toBeLessThan(steps.length * 5);
  }

  expect(await everything()).toEqual(before);
  expect((await key()).data).not.toEqual(oldKey.data);
});
