import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { serve } from '../../../pkg/http/testing/loopback-server.ts';
import { CORE_API_VERSION, typeId } from '../../../pkg/radius/ids.ts';
import { TypeRegistry } from '../../../pkg/radius/resource-types/registry.ts';
import { addAccount, grantOnGroup } from '../../harness/accounts.ts';
import { deployment, environmentFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { queueExtension, queueType } from '../../harness/queue-type.ts';
import { publishRecipe } from '../../harness/recipe.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { radius, signal } = cluster;
const example = await readFile(
  new URL('../../../docs/examples/resource-types/queues.yaml', import.meta.url),
  'utf8',
);
const resourceTypes = ['./types.yaml'];

const namespaceOf = (s) => `Test.${s.name.toUpperCase()}`;
const manifestFor = (s) => example.replace('Acme.Messaging', namespaceOf(s));
const registered = async (type) =>
  (await new TypeRegistry(radius).get({ id: typeId(type), apiVersion: CORE_API_VERSION }, signal))?.record
    .properties;
const queue = (type, name) =>
  `extension queues\nresource queue '${type}' = { name: '${name}', properties: { environment: environment, depth: 3 } }`;

test(
  'a type, its recipe and a resource of it arrive in one commit, and the type goes only after its last resource',
  inScenario(async (s) => {
    const [recipe, { type, files }] = await Promise.all([
      publishRecipe(s),
      queueExtension(s, namespaceOf(s)),
    ]);
    const [name, apiVersion] = type.split('@');
    const source = await s.git('all', {
      ...files,
      'types.yaml': `\ufeff${manifestFor(s).replaceAll('\n', '\r\n')}`,
      ...environmentFiles(s.name, `recipes: { '${name}': ${recipe('v1')} }`),
      ...deployment('app', queue(type, 'orders')),
    });
    const release = await s.release('shop', { sourceRef: source.ref, resourceTypes, approvePlan: 'manual' });
    const { pendingPlan } = await release.reaches('ApprovalRequired');
    expect(pendingPlan.summary.split('\n')).toEqual(
      expect.arrayContaining([`create resourceTypes/${name}`, `create ${name}/orders`]),
    );
    expect(await registered(name)).toBeUndefined();

    await release.patch({ spec: { approvePlan: 'auto' } });
    await release.ready();
    const orders = { ...s.address(`${name}/orders`), apiVersion };
    expect((await radius.get(orders, signal)).record.properties).toMatchObject({
      depth: 3,
      host: 'v1.example.test',
    });
    expect(release.history.map(({ status }) => status.conditions?.at(0).reason)).not.toContain(
      'DeploymentFailed',
    );
    await release.request();
    await release.ready();
    expect((await release.events()).filter(({ message }) => /resourceTypes.* updated/.test(message))).toEqual(
      [],
    );

    const newer = manifestFor(s).replace(apiVersion, '2026-06-01');
    await writeFiles(source.place.folder, { 'types.yaml': newer });
    expect((await new TestCli(s).run(`diff shop --path ${source.place.folder}`)).stdout).toMatch(
      /resourceTypes\/Test.*2026-06-01/s,
    );
    await source.commit({});
    await release.ready();
    expect(Object.keys((await registered(name)).apiVersions).sort()).toEqual([apiVersion, '2026-06-01']);

    const theirs = { ...s.address(`${name}/theirs`), apiVersion };
    const environment = s.address('Applications.Core/environments/prod').id;
    await radius.put(theirs, { location: 'global', properties: { environment } }, undefined, signal);
    await source.commit({ 'types.yaml': newer.replace('queues:', 'topics:'), 'app.bicepparam': null });
    expect((await release.reaches('PruneHeld')).message).toContain(
      `resourceTypes/${name} is not deleted while ${name}/theirs has that type`,
    );
    expect(await radius.get(orders, signal)).toBeUndefined();

    await radius.delete(theirs, await radius.get(theirs, signal), signal);
    await release.request();
    await release.ready();
    expect(await registered(name)).toBeUndefined();
    await release.delete();
    await release.gone();
    expect(await registered(`${namespaceOf(s)}/topics`)).toBeUndefined();
  }),
);

test(
  'what rad has registered from the same manifest is equal to ours, and is neither overwritten nor deleted unasked',
  inScenario(async (s) => {
    const name = `${namespaceOf(s)}/queues`;
    // Another provider's type of the same name and version must not be taken for this one.
    for (const other of ['a', 'z']) await queueType(await Scenario.create(cluster, other + s.name), []);
    const source = await s.git('all', { 'types.yaml': manifestFor(s) });
    const { folder } = s.placeFor('home');
    const workspace = { connection: { kind: 'kubernetes', context: 'flux-radius' } };
    await writeFiles(folder, {
      '.kube/config': await readFile(cluster.stack.env.KUBECONFIG),
      '.rad/config.yaml': JSON.stringify({ workspaces: { default: 'test', items: { test: workspace } } }),
    });
    const env = { ...cluster.stack.env, HOME: folder };
    await outputOf(
      'rad',
      ['resource-type', 'create', '--from-file', join(source.place.folder, 'types.yaml')],
      { env },
    );
    const byRad = await registered(name);

    await Promise.all([addAccount(s, 'team'), grantOnGroup(s, 'team', s.name, 'deploy', 'administer')]);
    const release = await s.release('shop', {
      sourceRef: source.ref,
      resourceTypes,
      serviceAccountName: 'team',
    });
    expect((await release.reaches('AccessDenied')).message).toMatch(
      /^types.yaml:\d+:\d+: .* needs "administer" on all groups/,
    );
    await release.patch({ spec: { serviceAccountName: null } });
    expect((await release.ready()).inventory).toMatchObject({ entries: [], claims: [typeId(name)] });

    await source.commit({ 'types.yaml': manifestFor(s).replace('integer', 'number') });
    expect((await release.reaches('OwnershipConflict')).message).toContain('set takeOwnership');
    await source.commit({ 'types.yaml': manifestFor(s).replace('type: integer', 'oneOf: []') });
    expect((await release.reaches('BuildFailed')).message).toMatch(
      /^types.yaml:11:\d+: Radius does not support oneOf/,
    );
    await release.delete();
    await release.gone();
    expect(await registered(name)).toEqual(byRad);
  }),
);

test(
  'of releases that register one new type at once, all get ready and one owns it',
  inScenario(async (s) => {
    const { ref: sourceRef } = await s.git('all', { 'types.yaml': manifestFor(s) });
    const releases = await Promise.all(
      ['a', 'b', 'c'].map((name) => s.release(name, { sourceRef, resourceTypes })),
    );
    const statuses = await Promise.all(releases.map((release) => release.ready()));
    expect(statuses.flatMap(({ inventory }) => inventory.entries)).toHaveLength(1);
    expect(statuses.flatMap(({ warnings = [] }) => warnings)).toEqual([]);
  }),
);

test(
  'pruning a type leaves alone one whose name starts like it, and it can be declared again',
  inScenario(async (s) => {
    const both = `${manifestFor(s)}---\n${manifestFor(s).replace('queues:', 'queue:')}`;
    const source = await s.git('all', { 'types.yaml': both });
    const release = await s.release('shop', { sourceRef: source.ref, resourceTypes });
    const usable = async () => {
      await release.ready();
      return (await radius.types(signal))
        .flatMap(({ type }) => (type.startsWith(namespaceOf(s)) ? type.split('/')[1] : []))
        .sort();
    };
    expect(await usable()).toEqual(['queue', 'queues']);
    await source.commit({ 'types.yaml': manifestFor(s) });
    expect(await usable()).toEqual(['queues']);
    await source.commit({ 'types.yaml': both });
    expect(await usable()).toEqual(['queue', 'queues']);
  }),
);

test(
  "an address that leaves the manifest leaves Radius, but a release that only adds a type keeps its provider's",
  inScenario(async (s) => {
    await using provider = await serve((_request, response) => response.end('{"value":[]}'));
    const manifest = `${manifestFor(s)}---\n${manifestFor(s).replace('queues:', 'topics:')}`;
    const withAddress = manifest.replaceAll('\ntypes:', `\nlocation: { global: '${provider.url}' }\ntypes:`);
    const address = async () => (await registered(`${namespaceOf(s)}/queues`)).address;
    const source = await s.git('all', { 'types.yaml': withAddress });
    const release = await s.release('shop', { sourceRef: source.ref, resourceTypes });
    await release.ready();

    const other = await s.git('other', { 'types.yaml': manifestFor(s).replace('queues:', 'streams:') });
    const guest = await s.release('guest', { sourceRef: other.ref, resourceTypes });
    await guest.ready();
    await guest.request();
    await guest.ready();
    await guest.delete();
    await guest.gone();
    expect(await address()).toBe(provider.url);

    await source.commit({ 'types.yaml': manifest });
    await release.ready();
    expect(await address()).toBeNull();
  }),
);
