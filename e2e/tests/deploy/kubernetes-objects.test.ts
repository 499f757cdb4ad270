import { expect, test } from '@jest/globals';
import { CONFIG_MAP, DEPLOYMENT, EVENT, NAMESPACE, SECRET } from '../../../pkg/kube/objects.ts';
import { addAccount, bindRole, grantOnGroup, SERVICE_ACCOUNT } from '../../harness/accounts.ts';
import { application, container, environmentFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { kube, signal } = cluster;

const JOB = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs' };

const get = (s, kind, name) => kube.get(kind, { namespace: s.name, name }, signal);
const edit = (s, kind, name, body) =>
  kube.patch(kind, { namespace: s.name, name }, { type: 'merge', body }, signal);
const messages = async (release) => (await release.events()).map(({ message }) => message).join('\n');

function objects(s, ...resources) {
  return {
    'app.bicep': `extension kubernetes with { namespace: '${s.name}', kubeConfig: '' }\n${resources.join('\n')}`,
    'app.bicepparam': "using './app.bicep'",
  };
}

const configMap = (name, data = "a: '1'", metadata = '') =>
  `resource ${name} 'core/ConfigMap@v1' = {\nmetadata: {\nname: '${name}'\n${metadata}\n}\ndata: { ${data} }\n}`;

const web = (image) => `resource web 'apps/Deployment@v1' = {
  metadata: { name: 'web' }
  spec: {
    replicas: 1
    selector: { matchLabels: { app: 'web' } }
    template: {
      metadata: { labels: { app: 'web' } }
      spec: { containers: [{ name: 'web', image: '${image}' }] }
    }
  }
}`;

async function start(s, files, spec = {}, role = 'edit') {
  await Promise.all([
    addAccount(s, 'shop'),
    bindRole(s, 'shop', role),
    grantOnGroup(s, 'shop', s.name, 'deploy', 'administer'),
  ]);
  const source = await s.git('all', files);
  return {
    source,
    release: await s.release('shop', { sourceRef: source.ref, serviceAccountName: 'shop', ...spec }),
  };
}

test.concurrent(
  'objects are applied, read each other, follow a commit, and are pruned unless they are kept',
  inScenario(async (s) => {
    await s.setData('Secret', 'given', { password: 'correct-horse' });
    const service = `resource svc 'core/Service@v1' = { metadata: { name: 'db' }, spec: { ports: [{ port: 80 }] } }`;
    const given = "resource given 'core/Secret@v1' existing = { metadata: { name: 'given' } }";
    const copy = (more) =>
      `resource copy 'core/Secret@v1' = {\nmetadata: { name: 'copy' }\ndata: { password: given.data.password }\n${more}\n}`;
    const files = objects(
      s,
      service,
      given,
      copy("stringData: { user: 'admin' }"),
      configMap('settings', 'host: svc.metadata.name, ip: svc.spec.clusterIP'),
      configMap('retained'),
      configMap('marked', "a: '1'", "annotations: { 'radius.contrib.fluxcd.io/prune': 'disabled' }"),
    );
    const { source, release } = await start(s, files, { retain: ['ConfigMap/ret*'] });
    await release.ready();
    const settings = await get(s, CONFIG_MAP, 'settings');
    expect(settings.data).toEqual({ host: 'db', ip: expect.stringMatching(/^\d+\.\d+/) });
    expect(settings.metadata.annotations['radius.contrib.fluxcd.io/owner']).toMatch(`/${s.name}/shop`);
    expect((await get(s, SECRET, 'copy')).data).toEqual({
      password: btoa('correct-horse'),
      user: btoa('admin'),
    });

    await release.patch({ spec: { approvePlan: 'manual' } });
    await source.commit(objects(s, service, given, copy('')));
    const { pendingPlan } = await release.reaches('ApprovalRequired');
    expect(pendingPlan.summary.split('\n').sort()).toEqual([
      'delete ConfigMap/settings',
      'update Secret/copy',
    ]);
    expect(await get(s, CONFIG_MAP, 'settings')).toEqual(settings);

    await release.patch({ spec: { approvePlan: pendingPlan.id } });
    await release.ready();
    expect((await get(s, SECRET, 'copy')).data).toEqual({ password: btoa('correct-horse') });
    expect(await get(s, CONFIG_MAP, 'settings')).toBeUndefined();

    await source.delete();
    await release.delete();
    await release.gone();
    expect(await get(s, SECRET, 'copy')).toBeUndefined();
    expect(await get(s, SECRET, 'given')).toBeDefined();
    for (const name of ['retained', 'marked']) expect(await get(s, CONFIG_MAP, name)).toBeDefined();
  }),
);

test.concurrent(
  "a Secret's data stays secure when a template reads it",
  inScenario(async (s) => {
    await s.setData('Secret', 'given', { password: 'not a label' });
    const given = "resource given 'core/Secret@v1' existing = { metadata: { name: 'given' } }";
    const labelled = configMap('settings', "a: '1'", 'labels: { a: base64ToString(given.data.password) }');
    const { release } = await start(s, objects(s, given, labelled));
    const { message } = await release.reaches('DeploymentFailed');
    expect(message).toContain('Invalid value: "(secure)"');
    expect(message).not.toContain('not a label');
  }),
);

test.concurrent(
  'a Deployment must roll out, and only its declared fields can drift',
  inScenario(async (s) => {
    const { source, release } = await start(s, objects(s, web('example.test/does-not-exist:1')));
    expect((await release.reaches('HealthCheckFailed')).message).toMatch(/Deployment\/web.*pod web-/);
    await source.commit(objects(s, web('example.test/web:1')));
    await release.ready();

    await edit(s, DEPLOYMENT, 'web', {
      metadata: { labels: { added: 'yes' } },
      spec: { revisionHistoryLimit: 3 },
    });
    await release.request();
    await release.ready();
    expect(await messages(release)).not.toContain('was changed');

    await edit(s, DEPLOYMENT, 'web', { spec: { replicas: 3 } });
    await eventually(async () => expect(await messages(release)).toContain('Deployment/web was changed'));
    expect((await get(s, DEPLOYMENT, 'web')).spec).toMatchObject({ replicas: 1, revisionHistoryLimit: 3 });

    const ignore = [{ paths: ['/spec/replicas'], target: { kind: 'Deployment' } }];
    await release.patch({ spec: { driftDetection: { ignore } } });
    await release.ready();
    await edit(s, DEPLOYMENT, 'web', { spec: { replicas: 2 } });
    await release.request();
    await release.ready();
    expect((await get(s, DEPLOYMENT, 'web')).spec.replicas).toBe(2);
  }),
);

test.concurrent(
  'a write needs an account, its permission and ownership, and a delete lets go once the account is gone',
  inScenario(async (s) => {
    await s.setData('ConfigMap', 'settings', { a: 'by hand' });
    const source = await s.git('all', objects(s, configMap('settings')));
    const release = await s.release('shop', { sourceRef: source.ref });
    const failure = async (reason = 'AccessDenied') => (await release.reaches(reason)).message;
    expect(await failure()).toContain(
      "the controller's own rights on core/ConfigMap: set serviceAccountName",
    );

    await release.patch({ spec: { serviceAccountName: 'shop' } });
    expect(await failure('DependencyNotReady')).toContain(
      `the service account ${s.name}/shop does not exist`,
    );

    await Promise.all([addAccount(s, 'shop'), grantOnGroup(s, 'shop', s.name, 'deploy')]);
    await release.request();
    expect(await failure()).toMatch(
      new RegExp(`cannot get resource "configmaps".*grant that to the service account ${s.name}/shop`),
    );

    await bindRole(s, 'shop', 'view');
    await release.patch({ spec: { takeOwnership: true } });
    await eventually(async () =>
      expect(await failure()).toContain(`needs "patch" on configmaps/settings in the namespace ${s.name}`),
    );

    await bindRole(s, 'shop', 'edit');
    await release.patch({ spec: { takeOwnership: false } });
    await release.request();
    await release.reaches('OwnershipConflict');
    expect((await get(s, CONFIG_MAP, 'settings')).data).toEqual({ a: 'by hand' });
    await release.patch({ spec: { takeOwnership: true } });
    await release.ready();

    await kube.delete(SERVICE_ACCOUNT, { namespace: s.name, name: 'shop' }, signal);
    await release.delete();
    await release.gone();
    expect((await get(s, CONFIG_MAP, 'settings')).data).toEqual({ a: '1' });
    await eventually(async () =>
      expect(await release.events()).toContainEqual(
        expect.objectContaining({
          type: 'Warning',
          message: expect.stringContaining(
            `ConfigMap/settings let go: the service account ${s.name}/shop does not exist`,
          ),
        }),
      ),
    );
  }),
);

test.concurrent(
  'a Namespace is made first, and stays while an environment or an object needs it',
  inScenario(async (s) => {
    const [used, kept] = [`${s.name}-used`, `${s.name}-kept`];
    const namespace = (symbol, name) =>
      `resource ${symbol} 'core/Namespace@v1' = { metadata: { name: '${name}' } }`;
    const inUsed = configMap('settings', "a: '1'", `namespace: '${used}'`);
    const inKept = configMap('retained', "a: '1'", `namespace: '${kept}'`);
    const isAlive = async (name) => (await kube.get(NAMESPACE, { name }, signal))?.status.phase === 'Active';
    const files = {
      ...environmentFiles(used),
      ...objects(s, inUsed, inKept, namespace('a', used), namespace('b', kept)),
    };
    const { source, release } = await start(s, files, { retain: ['ConfigMap/retained'] }, 'cluster-admin');
    await release.ready();
    expect((await release.events()).filter(({ type }) => type === 'Warning')).toEqual([]);

    await source.commit(objects(s, inUsed));
    expect((await release.reaches('PruneHeld')).message).toContain(
      `Namespace/${used} is not deleted while Applications.Core/environments/prod uses it`,
    );
    await source.commit({ 'env.bicepparam': null });
    expect((await release.reaches('PruneHeld')).message).toContain(
      `ConfigMap/settings in namespace ${used} is in it`,
    );
    expect(await isAlive(used)).toBe(true);

    await source.commit({ 'app.bicepparam': null });
    expect((await release.ready()).inventory.entries).toEqual([]);
    expect([await isAlive(used), await isAlive(kept)]).toEqual([false, true]);
  }),
);

test(
  'a cluster-wide custom object must say so, and a kind that the cluster lacks is named',
  inScenario(async (s) => {
    const group = `${s.name}.example.test`;
    const crd = `resource crd 'apiextensions.k8s.io/CustomResourceDefinition@v1' = {
      metadata: { name: 'issuers.${group}' }
      spec: {
        group: '${group}'
        scope: 'Cluster'
        names: { kind: 'Issuer', plural: 'issuers' }
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }]
      }
    }`;
    const issuer = (more) => `resource issuer '${group}/Issuer@v1' = { metadata: { name: 'main'${more} } }`;
    const { source, release } = await start(s, objects(s, issuer('')), {}, 'cluster-admin');
    const failure = async () => (await release.reaches('DeploymentFailed')).message;
    expect(await failure()).toContain(`the cluster has no kind Issuer in ${group}/v1`);
    await source.commit(objects(s, crd, issuer('')));
    await eventually(async () =>
      expect(await failure()).toContain("Issuer is cluster-wide: set metadata.namespace to ''"),
    );

    await source.commit(objects(s, crd, issuer(", namespace: ''")));
    expect(
      (await release.ready()).inventory.entries.map(({ id }) => id).filter((id) => id.includes('/Issuer/')),
    ).toEqual([`/planes/kubernetes/local/providers/${group}/Issuer/main`]);
    await release.delete();
    await release.gone();
  }),
);

test.concurrent(
  "an object of a file for Radius's engine is deleted when it leaves, unless it existed before",
  inScenario(async (s) => {
    const create = (name) => kube.create(CONFIG_MAP, { metadata: { namespace: s.name, name } }, signal);
    const delegated = (...names) =>
      objects(s, ...names.map((name) => configMap(name)), 'output tenant string = tenant().tenantId');
    const platform = environmentFiles(s.name);
    const { source, release } = await start(s, { ...platform, ...objects(s, configMap('direct')) });
    await release.ready();

    await create('older');
    await source.commit(delegated('direct', 'older', 'newer'));
    await release.ready();
    // The stand-in for the engine writes no object, so the test does that in its place.
    await create('newer');
    expect(await get(s, CONFIG_MAP, 'direct')).toBeDefined();

    await source.commit(delegated());
    await release.ready();
    const left = await Promise.all(['direct', 'older', 'newer'].map((name) => get(s, CONFIG_MAP, name)));
    expect(left.map((object) => object?.metadata.name)).toEqual([undefined, 'older', undefined]);
    await eventually(async () => {
      expect(await messages(release)).toContain('ConfigMap/older let go: it is left behind');
    });
  }),
);

const job = (image, more = '') => `resource migrate 'batch/Job@v1' = {
  metadata: { name: 'migrate' }
  spec: {
    backoffLimit: 0
    ${more}
    template: { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'example.test/${image}' }] } }
  }
}`;

test.concurrent(
  'a Job gates a rollout: one that fails is rolled back from, and the next commit runs a new one first',
  inScenario(async (s) => {
    const files = (migration, version) => {
      const waiting = container('web', `'example.test/web:${version}'`).replace(
        '  properties',
        '  dependsOn: [migrate]\n  properties',
      );
      return objects(s, application('shop', job(migration), waiting));
    };
    const images = async () => (await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image);
    const spec = { force: true, remediation: { rollback: true } };
    const { source, release } = await start(
      s,
      { ...environmentFiles(s.name), ...files('migrate:1', 1) },
      spec,
      'admin',
    );
    await release.ready();

    const writes = await s.writesDuring(async () => {
      await source.commit(files('crashes:2', 2));
      expect((await release.reaches('RetriesExceeded')).message).toMatch(
        /rolled back to version 1 [^]*Job\/migrate failed to deploy: BackoffLimitExceeded.*pod migrate-\S+: container main exited with code 3/,
      );
    });
    expect([writes, await images()]).toEqual([[], ['example.test/web:1']]);

    await source.commit(files('migrate:3', 3));
    await release.ready();
    const { spec: ran, status } = await get(s, JOB, 'migrate');
    const [pod] = await s.readyPods('shop');
    expect([ran.template, pod].map((each) => each.spec.containers[0].image)).toEqual([
      'example.test/migrate:3',
      'example.test/web:3',
    ]);
    expect(pod.metadata.creationTimestamp >= status.completionTime).toBe(true);
  }),
);

test.concurrent(
  'a Job runs again only after it has failed and was asked to, and never after its time to live',
  inScenario(async (s) => {
    const ttl = 'ttlSecondsAfterFinished: 0';
    const { source, release } = await start(s, objects(s, job('crashes:1', ttl)), { retryInterval: '1s' });
    const eventsOf = async (reason) =>
      (await kube.list(EVENT, { namespace: s.name, fieldSelector: `reason=${reason}` }, signal)).items;
    const uid = async () => (await get(s, JOB, 'migrate'))?.metadata.uid;
    await release.reaches('DeploymentFailed');
    const first = await uid();
    await eventually(async () =>
      expect((await eventsOf('DeploymentFailed')).some(({ count }) => count > 1)).toBe(true),
    );
    expect(await uid()).toBe(first);
    await release.request();
    await eventually(async () => expect([first, undefined]).not.toContain(await uid()));

    await source.commit(objects(s, job('migrate:2', ttl)));
    await release.ready();
    await eventually(async () => expect(await uid()).toBeUndefined());
    const pods = async () => (await eventsOf('SuccessfulCreate')).length;
    const before = await pods();
    await release.request();
    await release.ready();
    await release.patch({ spec: { commonMetadata: { labels: { team: 'shop' } } } });
    await release.ready();
    expect([await uid(), await pods()]).toEqual([undefined, before]);
  }),
);

test.concurrent(
  'an object has a health and the common metadata, and is recreated only by force, if it is valid and not retained',
  inScenario(async (s) => {
    const frozen = (data) =>
      objects(s, configMap('frozen', data).replace(/\bdata:/, 'immutable: true\ndata:'));
    const healthCheckExprs = [
      { apiVersion: 'v1', kind: 'ConfigMap', failed: "data.a == 'bad'", current: "data.a != ''" },
    ];
    const commonMetadata = { labels: { team: 'shop' }, annotations: { note: 'hello' } };
    const { source, release } = await start(s, frozen("a: 'bad'"), { healthCheckExprs, commonMetadata });
    const failsWith = (text) =>
      eventually(async () => expect((await release.reaches('DeploymentFailed')).message).toContain(text));
    expect((await release.reaches('HealthCheckFailed')).message).toContain(
      'ConfigMap/frozen: the expression "failed"',
    );
    const original = await get(s, CONFIG_MAP, 'frozen');
    expect(original.metadata).toMatchObject(commonMetadata);

    await source.commit(frozen("a: 'good'"));
    await failsWith('data cannot be changed in place: set spec.force');
    await release.patch({ spec: { force: true, retain: ['ConfigMap/frozen'] } });
    await failsWith('retain keeps it');
    await source.commit(frozen("'not a key': 'good'"));
    await failsWith('not a key');
    await release.patch({ spec: { retain: null } });
    await failsWith('not a key');
    expect(await get(s, CONFIG_MAP, 'frozen')).toEqual(original);

    await source.commit(frozen("a: 'good'"));
    await release.ready();
    expect((await get(s, CONFIG_MAP, 'frozen')).data).toEqual({ a: 'good' });
  }),
);
