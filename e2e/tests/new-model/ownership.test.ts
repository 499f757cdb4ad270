import { beforeAll, expect, test } from '@jest/globals';
import { addAccount, grantOnGroup } from '../../harness/accounts.ts';
import { publishBicepRecipes } from '../../harness/recipes/publish.ts';
import { eventually } from '../../harness/eventually.ts';
import {
  applicationFiles,
  CACHES,
  container,
  CONTAINERS,
  kubectl,
  MYSQL,
  platformFiles,
  RECIPES,
  resource,
  SECRETS,
} from '../../harness/new-model.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
beforeAll(() => publishBicepRecipes(cluster));

const only = (...types) => Object.fromEntries(types.map((type) => [type, RECIPES[type]]));
const deployments = (s) =>
  kubectl(
    s,
    'get',
    'deployments',
    '-o',
    'jsonpath={range .items[*]}{.metadata.name}={.spec.template.spec.containers[0].image} {end}',
  );
const LEDGER = resource(MYSQL, 'ledger', "username: 'u'", "password: 'literal-password'");

test(
  "a team that may only use an environment cannot replace another team's workload, nor change the recipes",
  inScenario(async (s) => {
    await (
      await s.release('platform', { sourceRef: (await s.git('platform', platformFiles(s))).ref })
    ).ready();
    async function team(...resources) {
      const own = await Scenario.create(cluster);
      await addAccount(own, 'team');
      await grantOnGroup(own, 'team', own.name, 'deploy');
      await grantOnGroup(own, 'team', s.name, 'use');
      const source = await own.git('app', applicationFiles('app', ...resources));
      const environment = s.address('Radius.Core/environments/prod').id;
      const release = await own.release('app', {
        sourceRef: source.ref,
        serviceAccountName: 'team',
        environment,
      });
      return { own, source, release, [Symbol.asyncDispose]: () => own.abandon() };
    }
    await using red = await team(container('web', 'red'), LEDGER);
    await red.release.ready();
    const before = await deployments(s);

    await using blue = await team(container('web', 'blue'), container('ledger', 'blue'));
    const { message } = await blue.release.reaches('OwnershipConflict');
    for (const taken of [`${CONTAINERS}/web`, `${MYSQL}/ledger`])
      expect(message).toContain(`could overwrite the objects of ${taken} in group ${red.own.name}`);
    expect(await deployments(s)).toBe(before);

    await blue.source.commit(applicationFiles('app', container('blog', 'blue')));
    await blue.release.ready();
    expect(await deployments(s)).toBe(`blog=example.test/blog:blue ${before}`);
    await blue.source.commit(platformFiles(blue.own));
    expect((await blue.release.reaches('AccessDenied')).message).toContain('administer');
  }),
);

test(
  'a file moves to another release with its pods and its secret, and a tag set through Radius keeps a database',
  inScenario(async (s) => {
    const within = (folder, files) =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
    const shop = (...more) => applicationFiles('shop', container('web'), resource(CACHES, 'cache', ...more));
    const source = await s.git('all', {
      ...within('old', { ...platformFiles(s), ...shop() }),
      'new/README': '',
    });
    const old = await s.release('old', { sourceRef: source.ref, path: './old' });
    await old.ready();
    const heir = await s.release('new', { sourceRef: source.ref, path: './new' });
    await heir.ready();
    const pods = () => kubectl(s, 'get', 'pods', '-o', 'name');
    const before = await pods();

    const writes = await s.writesDuring(async () => {
      await source.commit({ 'old/shop.bicep': null, 'old/shop.bicepparam': null, ...within('new', shop()) });
      await Promise.all([heir.ready(), old.ready()]);
    });
    expect(writes.filter((line) => line.startsWith('DELETE'))).toEqual([]);
    expect(await pods()).toBe(before);

    const { tags, properties } = await s.resource(`${CACHES}/cache`);
    const { environment, application, secrets } = properties;
    await s.putByHand(`${CACHES}/cache`, {
      tags: { ...tags, 'flux-radius-prune': 'disabled' },
      properties: { environment, application },
    });
    await source.commit(within('new', shop("size: 'L'")));
    await heir.ready();
    await heir.patch({ spec: { engine: 'Radius' } });
    expect((await heir.reaches('BuildFailed')).message).toContain('would erase the tag flux-radius-prune');
    await heir.delete();
    await heir.gone();
    expect((await s.resource(`${CACHES}/cache`)).properties.size).toBe('L');
    expect(await s.resource(`${SECRETS}/${secrets.name}`)).toBeDefined();
    expect(await deployments(s)).toBe('cache=example.test/server:v1');
  }),
);

test(
  'recipes and packs leave in one commit with their consumers, and what never had a recipe holds up nothing',
  inScenario(async (s) => {
    const files = (packs, ...resources) => ({
      ...platformFiles(s, packs),
      ...applicationFiles('shop', ...resources),
    });
    const source = await s.git(
      'all',
      files({ base: only(CONTAINERS), data: only(CACHES, SECRETS) }, resource(CACHES, 'cache')),
    );
    const release = await s.release('shop', { sourceRef: source.ref, retryInterval: '1h' });
    await release.ready();
    const secret = `${SECRETS}/${(await s.resource(`${CACHES}/cache`)).properties.secrets.name}`;

    await source.commit(platformFiles(s, { base: only(CONTAINERS), data: only(CACHES, SECRETS) }, 'default'));
    expect((await release.reaches('ReplacementRequired')).message).toContain(
      `cannot move from the namespace ${s.name} to default`,
    );

    await source.commit(files({ base: only(CONTAINERS) }));
    await release.ready();
    for (const gone of [`${CACHES}/cache`, secret, 'Radius.Core/recipePacks/data'])
      expect(await s.resource(gone)).toBeUndefined();
    expect(JSON.stringify(release.history)).not.toContain('PruneHeld');
    expect(await deployments(s)).toBe('');

    await source.commit(files({ base: only(CACHES) }, resource(CACHES, 'cache'), LEDGER));
    const { message } = await release.reaches('DeploymentFailed');
    expect(message).toContain(`its secret ${secret} has failed`);
    expect(message).toContain('no recipe pack found');

    await source.commit(files({ base: only(CACHES) }));
    await release.ready();
    await release.delete();
    await release.gone();
    expect(await deployments(s)).toBe('');
    await eventually(async () => {
      const warnings = (await release.events())
        .filter(({ type }) => type === 'Warning')
        .map((each) => each.message)
        .join();
      for (const left of [secret, `${MYSQL}/ledger`])
        expect(warnings).toContain(`${left} let go: it never had a recipe`);
    });
  }),
);
