import { expect, test } from '@jest/globals';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const DB = 'Applications.Core/extenders/db';
const deletes = async (s) => (await s.writes()).filter((write) => write.startsWith('DELETE'));

async function deployed(s, files, spec = {}) {
  const source = await s.git('all', { ...environmentFiles(s.name), ...files });
  const release = await s.release('shop', { sourceRef: source.ref, ...spec });
  await release.ready();
  const commit = (changes) => s.writesDuring(() => source.commit(changes).then(() => release.ready()));
  return { source, release, commit };
}

test.concurrent(
  'a resource removed from a template is deleted, and so is all of a parameter file whose template stays',
  inScenario(async (s) => {
    const { release, commit } = await deployed(s, deployment('app', extender('db'), extender('cache')));
    expect(await commit(deployment('app', extender('db')))).toEqual([
      'DELETE Applications.Core/extenders/cache',
    ]);
    expect(await s.resource('Applications.Core/extenders/cache')).toBeUndefined();

    expect(await commit({ 'app.bicepparam': null })).toEqual([`DELETE ${DB}`]);
    expect(await s.resource(DB)).toBeUndefined();
    expect((await release.ready()).inventory.entries.map(({ id }) => id)).toEqual([
      s.address().id,
      s.address('Applications.Core/environments/prod').id,
    ]);
  }),
);

test.concurrent(
  'a release deleted after its source and its Secret takes its resources with it, consumers first',
  inScenario(async (s) => {
    await s.setData('Secret', 'values', { image: 'example.test/web:1' });
    const template = application(
      'shop',
      'param image string',
      extender('db'),
      container('web', 'image', 'connections: { db: { source: db.id } }'),
    );
    const { source, release } = await deployed(
      s,
      { 'app.bicep': template, 'app.bicepparam': "using './app.bicep'" },
      { parametersFrom: [{ kind: 'Secret', name: 'values' }] },
    );
    await source.delete();
    await cluster.kube.delete(
      { apiVersion: 'v1', plural: 'secrets' },
      { namespace: s.name, name: 'values' },
      cluster.signal,
    );
    await release.reaches('ArtifactFailed');
    expect(await deletes(s)).toEqual([]);

    await release.delete();
    await release.gone();
    expect(await deletes(s)).toEqual([
      'DELETE Applications.Core/containers/web',
      `DELETE ${DB}`,
      'DELETE Applications.Core/applications/shop',
      'DELETE Applications.Core/environments/prod',
      'DELETE the group',
    ]);
    expect(await s.resource()).toBeUndefined();
  }),
);

test.concurrent.each([
  [{ prune: false }, true],
  [{ prune: false, deletionPolicy: 'Delete' }, false],
  [{ deletionPolicy: 'Orphan' }, true],
  [{ suspend: true }, true],
])('deleting a release with %j leaves its resources: %s', (spec, remains) =>
  inScenario(async (s) => {
    const { release } = await deployed(s, {});
    await release.patch({ spec });
    await release.delete();
    await release.gone();
    expect((await s.resource('Applications.Core/environments/prod')) !== undefined).toBe(remains);
  })(),
);

test.concurrent(
  'what is retained, tagged, renamed, no longer selected or not pruned is never deleted',
  inScenario(async (s) => {
    const tagged = extender('tagged').replace(
      'properties:',
      "tags: { 'flux-radius-prune': 'disabled' }\n  properties:",
    );
    const { release, commit } = await deployed(
      s,
      {
        ...deployment('kept', extender('db'), tagged),
        ...deployment('before', extender('renamed')),
        ...deployment('scratch', extender('deselected')),
        ...deployment('last', extender('unpruned')),
      },
      { retain: ['applications.core/*/d?'] },
    );
    const renaming = { 'before.bicepparam': null, 'after.bicepparam': "using './before.bicep'" };
    expect(await commit({ 'kept.bicepparam': null, ...renaming })).toEqual([]);
    await release.patch({ spec: { exclude: ['scratch.*'] } });
    await release.ready();
    await release.patch({ spec: { prune: false } });
    await commit({ 'last.bicepparam': null });

    expect(await deletes(s)).toEqual([]);
    const { entries } = (await release.ready()).inventory;
    expect(entries.slice(2)).toMatchObject([
      { id: s.address('Applications.Core/extenders/renamed').id, files: ['after.bicepparam'] },
    ]);
  }),
);

test.concurrent(
  'a resource made by hand is neither overwritten nor deleted without takeOwnership',
  inScenario(async (s) => {
    const { source, release, commit } = await deployed(s, {});
    const environment = s.address('Applications.Core/environments/prod').id;
    await s.putByHand(DB, { properties: { environment, resourceProvisioning: 'manual', by: 'hand' } });

    await source.commit(deployment('app', extender('db', "by: 'git'")));
    expect((await release.reaches('OwnershipConflict')).message).toContain('set takeOwnership');
    await commit({ 'app.bicepparam': null });
    expect((await s.resource(DB)).properties.by).toBe('hand');

    await release.patch({ spec: { takeOwnership: true } });
    expect(await commit(deployment('app', extender('db', "by: 'git'")))).toEqual([`PUT ${DB}`]);
    expect((await s.resource(DB)).properties.by).toBe('git');
  }),
);

test.concurrent(
  'a file moved between two releases keeps its resources, even if it fails to render in its new place',
  inScenario(async (s) => {
    const { source, release: first } = await deployed(
      s,
      { ...deployment('one/app', extender('db')), 'two/.gitkeep': '' },
      { exclude: ['two'] },
    );
    const second = await s.release('second', { sourceRef: source.ref, path: './two' });
    await second.ready();

    const moved = deployment('two/app', extender('db'));
    await source.commit({
      'one/app.bicep': null,
      'one/app.bicepparam': null,
      ...moved,
      'two/app.bicep': 'resource (',
    });
    await second.reaches('BuildFailed');
    expect((await first.reaches('PruneHeld')).message).toContain(`${s.name}/second`);

    await source.commit(moved);
    await Promise.all([first.ready(), second.ready()]);
    expect(await deletes(s)).toEqual([]);
    expect((await s.resource(DB)).tags['flux-radius-owner']).toMatch(/\/second$/);
  }),
);

test.concurrent(
  'an environment that another release uses is held, and goes once it is free',
  inScenario(async (s) => {
    const { release: platform } = await deployed(s, {});
    const tenant = await s.release('tenant', {
      sourceRef: (await s.git('app', deployment('app', extender('db')))).ref,
    });
    await tenant.ready();

    await platform.delete();
    expect((await platform.reaches('PruneHeld')).message).toMatch(
      /environments\/prod is not deleted while .*extenders\/db refers to it.*Orphan/s,
    );
    expect(await deletes(s)).toEqual([]);

    await tenant.delete();
    await Promise.all([platform.gone(), tenant.gone()]);
    expect((await deletes(s)).slice(0, 2)).toEqual([
      `DELETE ${DB}`,
      'DELETE Applications.Core/environments/prod',
    ]);
  }),
);

test.concurrent(
  'a release that lost its status finds its own resources again',
  inScenario(async (s) => {
    const { release, commit } = await deployed(s, deployment('app', extender('db')));
    const before = (await release.ready()).inventory;
    const wipe = { type: 'json', subresource: 'status', body: [{ op: 'remove', path: '/status' }] };
    await cluster.kube.patch(RADIUS_RELEASE, release, wipe, cluster.signal);
    await release.request();
    // Each write has a tag of its own, so the digest of a record is new.
    const entries = before.entries.map((entry) => ({ ...entry, record: entry.record && expect.any(String) }));
    expect((await release.ready()).inventory).toEqual({ ...before, entries });
    expect(await commit({ 'app.bicepparam': null })).toEqual([`DELETE ${DB}`]);
  }),
);

test.concurrent(
  "the release's own application is let go along with the resources that a deselected file leaves in it",
  inScenario(async (s) => {
    const files = deployment('app', 'param application string', extender('db', 'application: application'));
    const { release } = await deployed(s, files);
    await release.patch({ spec: { exclude: ['app.*'] } });
    expect((await release.ready()).inventory.entries).toHaveLength(2);
    expect(await deletes(s)).toEqual([]);
  }),
);
