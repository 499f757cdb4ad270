import { beforeAll, expect, test } from '@jest/globals';
import { publishBicepRecipes } from '../../harness/recipes/publish.ts';
import { TestCli } from '../../harness/cli.ts';
import { ciAccount, warmDiff } from '../../harness/diff.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import {
  addRouteKind,
  applicationFiles,
  CACHES,
  connections,
  container,
  CONTAINERS,
  kubectl,
  MONGO,
  MYSQL,
  platformFiles,
  RECIPES,
  resource,
  ROUTES,
  SECRETS,
} from '../../harness/new-model.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
beforeAll(() => Promise.all([publishBicepRecipes(cluster), addRouteKind(cluster)]));

const AUTO_SCALING =
  "autoScaling: { maxReplicas: 5, metrics: [{ kind: 'cpu', target: { averageUtilization: 70 } }] }";
const ROUTE = resource(
  ROUTES,
  'front',
  "rules: [{ matches: [{ httpPath: '/' }], destinationContainer: { resourceId: web.id, containerName: 'main', containerPort: 80 } }]",
);

const shop = ({ catalog = '1', token = 'literal-token-1', scales = true } = {}, ...more) =>
  applicationFiles(
    'shop',
    resource(MONGO, 'db'),
    resource(CACHES, 'cache'),
    resource(SECRETS, 'login', `data: { token: { value: '${token}' } }`),
    container('catalog', catalog, connections('db')),
    container('cart', '1', connections('cache')),
    container('orders', '1', connections('db', 'login')),
    container('mailer'),
    container('web', '1', connections('catalog', 'cart', 'orders'), ...(scales ? [AUTO_SCALING] : [])),
    ROUTE,
    ...more,
  );

const field = (s, name, path) => kubectl(s, 'get', 'deployment', name, '-o', `jsonpath={${path}}`);
const variables = (s, name) => field(s, name, '.spec.template.spec.containers[0].env[*].value');
const secretOf = async (s, owner) => `${SECRETS}/${(await s.resource(owner)).properties.secrets.name}`;
const events = async (release) => (await release.events()).map(({ message }) => message).join('\n');

test(
  'a shop deploys, shows no change to CI, follows its commits and recipes, keeps its scale-out, and goes without a trace',
  inScenario(async (s) => {
    const operator = await s.git('platform', platformFiles(s));
    const platform = await s.release('platform', { sourceRef: operator.ref });
    await platform.ready();
    const source = await s.git('shop', shop());
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    const settle = async () => {
      await release.request();
      await release.ready();
    };
    expect((await kubectl(s, 'get', 'deployments', '-o', 'name')).split('\n')).toHaveLength(7);
    expect(await variables(s, 'cart')).toBe('cache.v1.test');
    expect(await variables(s, 'web')).toBe('cart catalog orders');
    expect((await s.resource(await secretOf(s, `${MONGO}/db`))).properties.provisioningState).toBe(
      'Succeeded',
    );
    expect(await s.writesDuring(settle)).toEqual([]);

    // CI may read neither the key nor any Secret.
    const ci = await ciAccount(s);
    const { folder } = source.place;
    expect((await new TestCli(s).ok(`diff shop --path ${folder} --kubeconfig ${ci}`)).stdout).toContain(
      'No changes',
    );
    await using preview = await warmDiff(s, ci);
    expect((await preview.diff('platform', operator.place.folder)).changes).toEqual([]);
    await writeFiles(
      folder,
      shop({ scales: false }, resource(MYSQL, 'ledger', "username: 'u'", "password: 'literal-password'")),
    );
    const planned = await preview.diff('shop', folder);
    expect(planned.changes.map(({ action, id }) => `${action} ${id.replace(/.*\//, '')}`).sort()).toEqual([
      'create ledger',
      'update web',
    ]);
    expect(JSON.stringify(planned)).not.toContain('literal-');

    // A new image reaches no caller, and a new secret reaches what connects to it.
    const commit = (files) => s.writesDuring(() => source.commit(files).then(() => release.ready()));
    expect(await commit(shop({ catalog: '2' }))).toEqual([`PUT ${CONTAINERS}/catalog`]);
    expect(await commit(shop({ catalog: '2', token: 'literal-token-2' }))).toEqual([
      `PUT ${SECRETS}/login`,
      `PUT ${CONTAINERS}/orders`,
    ]);

    expect(
      await s.writesDuring(async () => {
        await operator.commit(platformFiles(s, { pack: { ...RECIPES, [CACHES]: 'server:v2' } }));
        await eventually(async () => expect(await variables(s, 'cart')).toBe('cache.v2.test'), 250);
        await Promise.all([settle(), platform.ready()]);
      }),
    ).toEqual(['PUT Radius.Core/recipePacks/pack', `PUT ${CACHES}/cache`, `PUT ${CONTAINERS}/cart`]);

    // The stack runs no autoscaler, so this scales `web` as one would. The other changes are drift.
    const repairs = await s.writesDuring(async () => {
      await kubectl(s, 'scale', 'deployment', 'web', 'mailer', '--replicas=3');
      await eventually(async () => expect(await field(s, 'mailer', '.spec.replicas')).toBe('1'), 250);
      await settle();
      await kubectl(s, 'set', 'env', 'deployment/cart', 'DEBUG=1');
      await eventually(async () => expect(await variables(s, 'cart')).toBe('cache.v2.test'), 250);
      await settle();
      await s.deleteByHand(await secretOf(s, `${MONGO}/db`));
      await settle();
    });
    expect(repairs).toEqual([`PUT ${CONTAINERS}/mailer`, `PUT ${CONTAINERS}/cart`, `PUT ${MONGO}/db`]);
    expect(await field(s, 'web', '.spec.replicas')).toBe('3');
    expect(await s.resource(await secretOf(s, `${MONGO}/db`))).toBeDefined();

    const judge = (status) => {
      const conditions = [{ type: 'Accepted', status, reason: 'NoMatchingListenerHostname' }];
      return kubectl(
        s,
        'patch',
        'httproute',
        'front',
        '--subresource=status',
        '--type=merge',
        '-p',
        JSON.stringify({ status: { parents: [{ conditions }] } }),
      );
    };
    await judge('False');
    await release.request();
    await eventually(async () =>
      expect(JSON.stringify((await release.get()).status.conditions)).toContain(
        'its gateway refuses it: NoMatchingListenerHostname',
      ),
    );
    await judge('True');
    await settle();

    await release.delete();
    await release.gone();
    const { radius, signal } = cluster;
    const left = await Promise.all(
      (await radius.types(signal)).map((type) => radius.list(type, s.name, signal)),
    );
    expect(
      left
        .flat()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['pack', 'prod']);
    expect(await kubectl(s, 'get', 'deployments,services,hpa,httproutes', '-o', 'name')).toBe('');
    expect(await kubectl(s, 'get', 'secrets', '-o', 'name')).not.toMatch(/login|-secrets/);
    expect(await events(release)).not.toMatch(/PruneHeld|not deleted|let go|literal-|made-by-the-recipe/);
    await platform.delete();
    await platform.gone();
    expect(await s.resource()).toBeUndefined();
  }),
);

test(
  'a bad image is rolled back, a failing recipe runs once, and neither leaves a workload unnoticed',
  inScenario(async (s) => {
    const files = (...resources) => ({ ...platformFiles(s), ...applicationFiles('shop', ...resources) });
    const source = await s.git('all', files(container('web', '1', AUTO_SCALING)));
    const release = await s.release('shop', { sourceRef: source.ref, remediation: { rollback: true } });
    await release.ready();

    await source.commit(files(container('web', 'does-not-exist', AUTO_SCALING)));
    expect((await release.reaches('RetriesExceeded')).message).toMatch(
      /rolled back to version 1.*ErrImagePull/s,
    );
    expect(await field(s, 'web', '.spec.template.spec.containers[0].image')).toBe('example.test/web:1');

    await source.commit(files(container('web')));
    await release.ready();
    await eventually(async () =>
      expect(await events(release)).toMatch(
        /HorizontalPodAutoscaler\/web let go: the recipe of .* no longer makes it/,
      ),
    );

    await release.patch({ spec: { remediation: { rollback: false } } });
    await release.ready();
    expect(
      await s.writesDuring(() =>
        source
          .commit(files(container('web', '1', 'replicas: -1')))
          .then(() => release.reaches('RetriesExceeded')),
      ),
    ).toEqual([`PUT ${CONTAINERS}/web`]);
    await source.commit(files());
    await release.ready();
    expect(await kubectl(s, 'get', 'deployments', '-o', 'name')).toBe('');
  }),
);

test(
  'a rotated secret restarts the pods that read its key, and no others',
  inScenario(async (s) => {
    const reader = (name) =>
      resource(
        CONTAINERS,
        name,
        `containers: { main: { image: 'example.test/web:1', env: { KEY: { valueFrom: { secretKeyRef: { secretName: login.name, key: '${name}' } } } } } }`,
      );
    const files = (token) =>
      applicationFiles(
        'shop',
        resource(SECRETS, 'login', `data: { orders: { value: '${token}' }, mailer: { value: 'unchanged' } }`),
        reader('orders'),
        reader('mailer'),
      );
    const generations = () =>
      Promise.all(['orders', 'mailer'].map((name) => field(s, name, '.metadata.generation')));
    const source = await s.git('all', { ...platformFiles(s), ...files('first-token') });
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    await source.commit(files('second-token'));
    await release.ready();
    await release.request();
    await release.ready();
    expect(await generations()).toEqual(['2', '1']);
  }),
);
