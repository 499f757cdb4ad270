import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { RADIUS_POLICY } from '../../../api/names.ts';
import { addAccount, bindRole, grantOnGroup } from '../../harness/accounts.ts';
import { CORE, environmentFiles, extender, shopFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { runProgram } from '../../harness/program.ts';
import { Scenario } from '../../harness/scenario.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { kube, signal } = cluster;

const DATABASE = 'Applications.Datastores/redisCaches/db';
const WEB = 'Applications.Core/containers/web';
const database = `resource db 'Applications.Datastores/redisCaches@${CORE}' = {
  name: 'db'
  properties: { environment: environment, resourceProvisioning: 'manual', host: 'db', port: 6379 }
}`;

const exampleSpec = async (name) =>
  parse(await readFile(new URL(`../../../docs/examples/policies/${name}.yaml`, import.meta.url), 'utf8'))
    .spec;

/** A policy is cluster-wide and the stack is shared, so it selects only the given scenarios' groups. */
async function policyFor(scenarios, spec) {
  const metadata = { name: scenarios[0].name };
  const set = (each) =>
    kube.apply(
      RADIUS_POLICY,
      { metadata, spec: { ...each, groups: scenarios.map(({ name }) => name) } },
      signal,
    );
  await set(spec);
  return {
    set,
    status: (expected) =>
      eventually(async () => {
        const policy = await kube.get(RADIUS_POLICY, metadata, signal);
        expect(policy.status).toMatchObject({ ...expected, observedGeneration: policy.metadata.generation });
        return policy.status;
      }),
    [Symbol.asyncDispose]: () => kube.delete(RADIUS_POLICY, metadata, signal),
  };
}

/** A team that administers its namespace and may deploy to its own group. */
async function tenant(s, files) {
  await addAccount(s, 'team');
  await Promise.all([
    bindRole(s, 'team', 'cluster-admin', s.name),
    grantOnGroup(s, 'team', s.name, 'deploy', 'administer'),
  ]);
  const platform = await s.git('platform', environmentFiles(s.name));
  await (await s.release('platform', { sourceRef: platform.ref })).ready();
  await grantOnGroup(s, 'team', s.name, 'deploy');
  const source = await s.git('shop', files);
  const release = await s.release('shop', { sourceRef: source.ref, serviceAccountName: 'team' });
  await release.ready();
  return { source, release };
}

test(
  'a policy holds for two tenants, whatever they commit or edit',
  inScenario(async (one) => {
    const two = await Scenario.create(cluster);
    await using cleanup = new AsyncDisposableStack();
    cleanup.defer(() => two.abandon());
    const [first, second] = await Promise.all([
      tenant(one, shopFiles('web:1', 1, database, extender('extra'))),
      tenant(two, shopFiles('web:1', 1, database)),
    ]);
    const [pinned, data] = await Promise.all(['pinned-images', 'protected-data'].map(exampleSpec));
    await using policy = await policyFor([one, two], {
      validations: [...pinned.validations, ...data.validations],
      retain: data.retain,
      requireApproval: [{ actions: ['Delete'], match: ['Applications.Core/extenders'] }],
    });
    await policy.status({ selectedReleases: 4, violatingReleases: 0 });

    const asTenant = ['--as', `system:serviceaccount:${two.name}:team`];
    const { stderr } = await runProgram('kubectl', ['delete', 'radiuspolicy', one.name, ...asTenant], {
      env: cluster.stack.env,
    });
    expect(stderr).toContain('Forbidden');

    const refused = await two.writesDuring(async () => {
      await second.source.commit(shopFiles('web:latest', 1, database));
      expect(await second.release.reaches('PolicyViolation')).toMatchObject({
        isStalled: true,
        message: `app.bicep:7:10: ${WEB} breaks the policy ${one.name}: Pin the image to a version or a digest.`,
      });
    });
    expect(refused).toEqual([]);
    await policy.status({ violatingReleases: 1 });

    const waiting = await one.writesDuring(async () => {
      await first.source.commit(shopFiles('web:1'));
      await first.release.reaches('ApprovalRequired');
      await first.source.commit(shopFiles('web:2'));
      await first.release.reaches('ApprovalRequired');
    });
    expect(waiting).toEqual([`PUT ${WEB}`]);
    const approved = await one.writesDuring(() => new TestCli(one).ok('approve shop'));
    expect(approved).toEqual(['DELETE Applications.Core/extenders/extra']);

    await second.release.patch({ spec: { retain: [], deletionPolicy: 'Delete' } });
    await second.release.delete();
    await second.release.gone();
    expect(await two.resource(WEB)).toBeUndefined();
    for (const s of [one, two]) expect(await s.resource(DATABASE)).toBeDefined();
    await policy.status({ selectedReleases: 3, violatingReleases: 0 });
  }),
);

test(
  'during a freeze a commit waits, drift is repaired and a rollback works, and the commit goes out at the thaw',
  inScenario(async (s) => {
    const { source, release } = await tenant(s, shopFiles('web:1'));
    await source.commit(shopFiles('web:2'));
    await release.ready();
    const until = (ms) => ({
      freezes: [{ from: '2020-01-01T00:00:00Z', to: new Date(Date.now() + ms).toISOString() }],
    });
    await using policy = await policyFor([s], until(3_600_000));
    await policy.status({ selectedReleases: 2 });
    const runs = (image) =>
      eventually(async () =>
        expect((await s.readyPods('shop')).map(({ spec }) => spec.containers[0].image)).toEqual([
          `example.test/${image}`,
        ]),
      );

    await source.commit(shopFiles('web:3'));
    const { freeze, message } = await release.reaches('Frozen');
    expect(message).toContain(`until ${freeze.until}`);
    const repaired = await s.writesDuring(async () => {
      await s.kubectl('shop', 'delete', 'deployment', 'web', '--cascade=foreground');
      await runs('web:2');
    });
    expect(repaired.filter((line) => line !== `PUT ${WEB}`)).toEqual([]);

    await release.patch({ spec: { rollbackTo: 1 } });
    await release.ready();
    await runs('web:1');
    await release.patch({ spec: { rollbackTo: null } });
    await release.reaches('Frozen');

    await new TestCli(s).ok('approve shop --override-freeze');
    await runs('web:3');
    await eventually(async () =>
      expect(await release.events()).toContainEqual(expect.objectContaining({ reason: 'FreezeOverridden' })),
    );

    await source.commit(shopFiles('web:4'));
    await release.reaches('Frozen');
    const last = until(5000);
    await policy.set(last);
    await release.ready();
    await runs('web:4');
    const written = (await cluster.requestsTo(s.name)).findLast(({ line }) => line === `PUT ${WEB}`);
    expect(written.at).toBeGreaterThanOrEqual(Date.parse(last.freezes[0].to));
  }),
);

test(
  'a policy that does not compile says why, and the API server refuses a malformed one',
  inScenario(async (s) => {
    await using policy = await policyFor([s], {
      validations: [{ expression: 'resource.(' }],
      freezes: [{ schedule: '0 17 * * FRI', duration: '1h', timeZone: 'Berlin' }],
    });
    const { conditions } = await policy.status({ selectedReleases: 0 });
    expect(conditions).toMatchObject([
      { type: 'Stalled', status: 'True', reason: 'InvalidPolicy' },
      {
        type: 'Ready',
        status: 'False',
        message: expect.stringMatching(/^spec.validations.0..expression: .*\nspec.freezes.0..timeZone: /),
      },
    ]);
    const cli = new TestCli(s);
    expect((await cli.run(`get ${s.name} --kind policy`)).stdout).toContain('spec.validations[0].expression');
    await eventually(async () =>
      expect((await cli.ok(`events ${s.name} --kind policy`)).stdout).toContain('InvalidPolicy'),
    );
    await expect(policy.set({ freezes: [{ schedule: '0 17 * * FRI' }] })).rejects.toThrow(
      'give either schedule and duration',
    );
  }),
);
