import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { RADIUS_RELEASE } from '../../../api/names.ts';
import { CONFIG_MAP, SECRET } from '../../../pkg/kube/objects.ts';
import { loseAndRestore, ownedBy } from '../../harness/backup.ts';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { writeFiles } from '../../harness/files.ts';
import { buildFirstRelease } from '../../harness/first-release.ts';
import { outputOf } from '../../harness/program.ts';
import { TestRelease } from '../../harness/release.ts';
import { startReplica } from '../../harness/replica.ts';
import { useStack } from '../../harness/suite.ts';
import { applyCrds } from '../../stack/cluster.ts';
import { StackState } from '../../stack/state.ts';
import { repository } from '../../stack/toolchain.ts';

const { cluster, inScenario } = useStack();
const { kube, stack, signal } = cluster;
const EXTENDERS = 'Applications.Core/extenders';

let old;
beforeAll(async () => {
  old = await buildFirstRelease();
});
afterAll(() => old?.[Symbol.asyncDispose]());

/** An application of this name with one container, a generated password and a secret, which it also outputs. */
const app = (name, tag) => ({
  'app.bicep': application(
    name,
    '@secure()\nparam password string = newGuid()\n@secure()\nparam pin string',
    container('web', `'example.test/web:${tag}'`, 'connections: { login: { source: login.id } }').replace(
      "name: 'web'",
      `name: '${name}-web'`,
    ),
    extender('login', 'secrets: { password: password, pin: pin }').replace(
      "name: 'login'",
      `name: '${name}-login'`,
    ),
    `output tag string = '${tag}'\n#disable-next-line outputs-should-not-contain-secrets\noutput password string = password`,
  ),
  'app.bicepparam': "using './app.bicep'\n",
});

/** Runs the old controller under the old CRDs. The upgrade follows when the work has ended. */
async function runOldVersion(work, flagsAfterwards = []) {
  await using steps = new AsyncDisposableStack();
  await stack.stop('controller');
  // It applies today's CRDs first.
  steps.defer(() => stack.start('controller', flagsAfterwards));
  await applyCrds(StackState.read(stack.dir), old.crds);
  const controller = steps.use(await startReplica(stack, [], undefined, old.controller));
  await work(controller);
}

test(
  "today's controller takes over from the first release with no write and no restart, and the old plugin works with it",
  inScenario(async (s) => {
    const plugin = (line) => outputOf('node', [old.plugin, ...line.split(' ')], { env: new TestCli(s).env });
    const images = async (name) => (await s.readyPods(name)).map(({ spec }) => spec.containers[0].image);
    const releases = {};
    const sources = {};
    /** What no upgrade may change. */
    const state = async () => ({
      pods: await Promise.all(
        ['shop', 'blog'].map(async (name) => (await s.readyPods(name)).map(({ metadata }) => metadata.uid)),
      ),
      outputs: await Promise.all(
        Object.keys(releases).flatMap((name) =>
          [CONFIG_MAP, SECRET].map(
            async (kind) => (await kube.get(kind, { namespace: s.name, name }, signal)).data,
          ),
        ),
      ),
      statuses: await Promise.all(
        Object.values(releases).map(async (release) => {
          const { history, inventory } = (await release.get()).status;
          const entries = inventory.entries.map(({ id, departing }) => [id, departing]);
          return { history: history.map(({ secret, ...entry }) => entry), entries };
        }),
      ),
    });
    let before, pendingPlan, writes, stored;

    await runOldVersion(async (controller) => {
      await s.setData('Secret', 'pin', { pin: 'sesame' });
      const create = async (name, files) => {
        sources[name] = await s.git(name, files);
        releases[name] = await s.release(name, {
          sourceRef: sources[name].ref,
          parametersFrom: [{ kind: 'Secret', name: 'pin', optional: true }],
          writeOutputsTo: { configMapName: name, secretName: name },
          environment: 'prod',
        });
        await releases[name].ready();
      };
      // A delete of the shop is held, and then waits in a plan. The blog is ready, so that no gate hides a write.
      await create('shop', {
        ...environmentFiles(s.name),
        ...app('shop', 1),
        ...deployment('db', extender('db')),
      });
      const { properties } = await s.resource(`${EXTENDERS}/db`);
      await s.putByHand(`${EXTENDERS}/user`, {
        properties: { ...properties, uses: s.address(`${EXTENDERS}/db`).id },
      });
      await sources.shop.commit({ ...app('shop', 2), 'db.bicepparam': null });
      await releases.shop.reaches('PruneHeld');
      await releases.shop.patch({ spec: { approvePlan: 'manual' } });
      await sources.shop.commit(app('shop', 3));
      await releases.shop.reaches('ApprovalRequired');
      await s.deleteByHand(`${EXTENDERS}/user`);
      await releases.shop.request();
      ({ pendingPlan } = await releases.shop.reaches('ApprovalRequired'));
      expect(pendingPlan.summary).toMatch(/^delete .*db\nupdate .*shop-web$/);

      await create('blog', app('blog', 1));
      await sources.blog.commit(app('blog', 2));
      await releases.blog.ready();

      // The notes are backed up by the old version, and restored for today's.
      const notes = (text) =>
        deployment('notes', extender('notes', `text: '${text}'`), `output text string = '${text}'`);
      await create('notes', notes('one'));
      await sources.notes.commit(notes('two'));
      await releases.notes.ready();

      before = await state();
      stored = await Promise.all(Object.values(releases).map((release) => release.get()));
      await controller[Symbol.asyncDispose]();
      await loseAndRestore(s, releases.notes, { backup: await releases.notes.get(), withStatus: true });
      await releases.notes.patch({ spec: { suspend: null } });
      writes = await s.writes();
    });
    const { shop, blog, notes } = releases;
    expect(before.pods.map((pods) => pods.length)).toEqual([1, 1]);
    expect(before.statuses.map(({ history }) => history.length)).toEqual([2, 2, 2]);
    expect(before.statuses[0].entries).toContainEqual([s.address(`${EXTENDERS}/db`).id, true]);

    // The second round plans from what today's controller has stored in the first.
    for (let round = 0; round < 2; round++) {
      for (const release of [shop, blog, notes]) await release.request();
      await Promise.all([blog.ready(), notes.ready()]);
      expect((await shop.reaches('ApprovalRequired')).pendingPlan).toMatchObject({
        id: pendingPlan.id,
        summary: pendingPlan.summary,
      });
    }
    expect(await s.writes()).toEqual(writes);
    expect(await state()).toEqual(before);
    expect(await ownedBy(s, await notes.get())).toHaveLength(4);

    // Today's CRDs take what the old controller stored, and drop no field of it.
    for (const { metadata, spec, status } of stored) {
      const copy = await s.release(`${metadata.name}-copy`, { ...spec, suspend: true });
      const patched = await kube.request({
        method: 'PATCH',
        path: `/apis/${RADIUS_RELEASE.apiVersion}/namespaces/${s.name}/radiusreleases/${copy.name}/status?dryRun=All`,
        headers: { 'content-type': 'application/json-patch+json' },
        body: JSON.stringify([{ op: 'add', path: '/status', value: status }]),
        signal,
      });
      expect([patched.spec, patched.status]).toEqual([{ ...spec, suspend: true }, status]);
      await copy.delete();
      await copy.gone();
    }

    expect(await plugin('get')).toMatch(/blog.*True.*notes.*True.*shop.*False.*waits for approval/s);
    expect(await plugin('history blog')).toMatch(/^2\s.*^1\s/ms);
    expect(await plugin('tree blog')).toContain('blog-web');
    await plugin(`approve shop ${pendingPlan.id}`);
    await shop.ready();
    expect([await images('shop'), await s.resource(`${EXTENDERS}/db`)]).toEqual([
      ['example.test/web:3'],
      undefined,
    ]);
    // It fails if there is a change, so this also shows that it knows what today's controller has written.
    await plugin(`diff shop --path ${sources.shop.place.folder}`);

    await plugin('rollback blog 1');
    await plugin('rollback notes 1');
    expect(await images('blog')).toEqual(['example.test/web:1']);
    expect((await s.resource(`${EXTENDERS}/notes`)).properties.text).toBe('one');
    for (const line of ['rollback blog --clear', 'suspend blog', 'resume blog', 'reconcile blog'])
      await plugin(line);
    expect(await images('blog')).toEqual(['example.test/web:2']);
    await plugin('delete notes --silent');
    await notes.gone();
    expect(await s.resource(`${EXTENDERS}/notes`)).toBeUndefined();
  }),
);

test(
  "under the new defaults nothing that ran is harmed, and the changelog's steps make it ready",
  inScenario(async (s) => {
    await using _trustingAgain = { [Symbol.asyncDispose]: () => cluster.restartController() };
    const cli = new TestCli(s);
    const { folder } = s.placeFor('bundle');
    const bundle = new TestRelease(cluster, s.name, 'notes');
    const sync = async (program, ...flags) => {
      const args = ['bundle', folder, '--name=notes', `--group=${s.name}`, ...flags];
      const input = await outputOf('node', [program, ...args], { env: cli.env });
      await outputOf('kubectl', ['apply', '-n', s.name, '-f', '-'], { env: cli.env, input });
    };
    const state = async () => ({
      pods: (await s.readyPods('shop')).map(({ metadata }) => metadata.uid),
      outputs: (await kube.get(SECRET, { namespace: s.name, name: 'shop' }, signal)).data,
      writes: await s.writes(),
    });
    let shop, hashed, before, grants;

    await runOldVersion(async () => {
      await s.setData('Secret', 'pin', { pin: 'sesame' });
      shop = await s.release('shop', {
        sourceRef: (await s.git('shop', { ...environmentFiles(s.name), ...app('shop', 1) })).ref,
        parametersFrom: [{ kind: 'Secret', name: 'pin' }],
        writeOutputsTo: { secretName: 'shop' },
      });
      await shop.ready();
      // The first release put an overridden key last, and Azure leaves it in its place.
      const settings = 'var settings = union({ a: 1, b: 2 }, { a: length(environment) })';
      const name = "name: 'x-${uniqueString(string(settings))}'";
      const files = deployment('hashed', settings, extender('x').replace("name: 'x'", name));
      hashed = await s.release('hashed', { sourceRef: (await s.git('hashed', files)).ref });
      await hashed.ready();
      await writeFiles(folder, deployment('notes', extender('notes')));
      await sync(old.plugin);
      await bundle.ready();
      before = await state();
      const { stderr } = await cli.run('check');
      grants = stderr.match(new RegExp(`(?<=^ {2}flux radius )grant ${s.name}/.*`, 'gm'));
    }, ['--trusted-namespaces=flux-system']);
    expect([before.pods.length, Object.keys(before.outputs)]).toEqual([
      1,
      expect.arrayContaining(['password']),
    ]);

    await Promise.all([shop, bundle].map((release) => release.reaches('AccessDenied')));
    expect(await state()).toEqual(before);

    for (const line of grants) await cli.ok(line);
    await sync(join(repository, 'cli/main.ts'), '--prune');
    for (const release of [shop, bundle]) await release.request().then(() => release.ready());
    await hashed.request();
    expect((await hashed.reaches('ApprovalRequired')).message).toMatch(
      /extenders\/x-\w+ would be replaced by .*extenders\/x-\w+/,
    );
    expect(await state()).toEqual(before);
    expect((await bundle.get()).spec.prune).toBe(true);
  }),
);

/** Each of these allows all that the old rule of its place did. The API's own tests show that. */
const LOOSENED_RULES = [
  /^radius is immutable, except for insecure/,
  /^give the (apiVersion of this kind|kind for this apiVersion)/,
  /^needs exactly one of secretRef and configMapRef/,
];

/** The ways in which a schema may refuse or drop what an older one took. An unknown keyword counts as one. */
function* narrowings(before, now, path) {
  if (now === undefined) return yield `${path} has gone`;
  for (const keyword of new Set([...Object.keys(before), ...Object.keys(now)])) {
    const [was, is] = [before[keyword], now[keyword]];
    const isAsLoose = {
      description: () => true,
      properties: () => true,
      items: () => true,
      enum: () => is === undefined || was?.every((value) => is.includes(value)),
      required: () => (is ?? []).every((name) => was?.includes(name)),
      maxLength: () => is === undefined || is >= was || before.enum?.every(({ length }) => length <= is),
      pattern: () => is === was || before.enum?.every((value) => new RegExp(is).test(value)),
      maxItems: () => is === undefined || is >= was,
      'x-kubernetes-validations': () =>
        (is ?? []).every(
          ({ rule, message }) =>
            was?.some((each) => each.rule === rule) || LOOSENED_RULES.some((known) => known.test(message)),
        ),
    }[keyword];
    if (!(isAsLoose?.() ?? JSON.stringify(was) === JSON.stringify(is)))
      yield `${path} has a stricter ${keyword}`;
  }
  if (before.items) yield* narrowings(before.items, now.items, `${path}[]`);
  for (const [name, field] of Object.entries(before.properties ?? {}))
    yield* narrowings(field, now.properties?.[name], `${path}.${name}`);
}

test.each(['radiusreleases', 'radiuscredentials'])(
  "today's CRD of %s accepts every object that the old one did",
  async (name) => {
    const [before, now] = await Promise.all(
      [old.crds, join(repository, 'deploy/crds')].map(
        async (folder) => parse(await readFile(join(folder, `${name}.yaml`), 'utf8')).spec.versions,
      ),
    );
    for (const { name: version, schema } of before) {
      const served = now.find((each) => each.name === version && each.served)?.schema.openAPIV3Schema;
      expect([...narrowings(schema.openAPIV3Schema, served, version)]).toEqual([]);
      // The other way round it must object, since today's has fields that the old one lacks.
      expect([...narrowings(served, schema.openAPIV3Schema, version)]).toContain(
        `${version}.spec.radius.insecure has gone`,
      );
    }
  },
);
