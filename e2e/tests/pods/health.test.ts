// Health as a real kubelet reports it. These mostly wait for pods, so they run side by side.
import { expect, test } from '@jest/globals';
import { readyCondition } from '../../../api/release.ts';
import { addAccount, bindRole, grantOnGroup } from '../../harness/accounts.ts';
import { CORE, environmentFiles } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';
import { answerOf, probeAt, running, webFiles } from '../../harness/web.ts';

const { inScenario } = useStack();

async function deployFirst(s, spec = {}) {
  const source = await s.git('all', { ...environmentFiles(s.name), ...webFiles('web:1') });
  const release = await s.release('shop', { sourceRef: source.ref, ...spec });
  await release.ready();
  return { source, release };
}

const verdictsOn = (release, revision) =>
  release.history.filter(({ status }) => status.lastAttemptedRevision === revision).map(readyCondition);

const says = (release, pattern) =>
  eventually(() => expect(readyCondition(release.history.at(-1)).message).toMatch(pattern));

test.concurrent(
  'a wrong probe is named with its pod while Radius waits, is sent once, and does not hold up its fix',
  inScenario(async (s) => {
    const { source, release } = await deployFirst(s);
    const put = 'PUT Applications.Core/containers/web';
    const ofBroken = await s.writesDuring(async () => {
      await source.commit(webFiles('web:2', probeAt('/wrong')));
      const fetched = performance.now();
      await says(release, /pod web-\S+: .*readiness probe.*\/wrong/);
      const seconds = Math.round((performance.now() - fetched) / 1000);
      process.stderr.write(`The status named the wrong probe ${seconds} s after the commit was fetched\n`);
      expect(await answerOf(s)).toBe('web:1');
      await source.push(webFiles('web:3', probeAt('/')));
    });
    expect(ofBroken).toEqual([put]);

    // Radius by itself would wait for ten minutes, which is longer than a test does.
    const ofFix = await s.writesDuring(() => source.fetch().then(() => release.ready()));
    // If Radius judges the fix by the broken pod that has just been stopped, it fails it, and the fix is sent again.
    expect([[put], [put, put]]).toContainEqual(ofFix);
    await eventually(async () => expect(await answerOf(s)).toBe('web:3'), 500);
  }),
);

test.concurrent(
  'a container that crashes after four seconds is rolled back, and does not flap on the way',
  inScenario(async (s) => {
    const { source, release } = await deployFirst(s, { remediation: { retries: 1, rollback: true } });
    const bad = await source.commit(webFiles('web:2', running('sleep 4; exit 3')));

    const { message } = await eventually(() => release.reaches('RetriesExceeded'));
    expect(message).toMatch(/rolled back to version 1 .*pod web-\S+: .*code 3/s);
    const statuses = verdictsOn(release, bad).map(({ status }) => status);
    expect(statuses.join()).not.toMatch(/True.*(Unknown|False).*True/);
    await eventually(async () => expect(await answerOf(s)).toBe('web:1'), 500);
  }),
);

test.concurrent(
  'a container that exits at once is named with its pod and its exit code',
  inScenario(async (s) => {
    const { source, release } = await deployFirst(s, { healthyFor: '5s' });
    const bad = await source.commit(webFiles('web:2', running('exit 7')));

    await eventually(() => expect(verdictsOn(release, bad).at(-1)).toMatchObject({ status: 'False' }));
    for (const { message } of verdictsOn(release, bad).filter(({ status }) => status === 'False'))
      expect(message).toMatch(/pod web-\S+: .*code 7/);
    expect((await release.get()).status.history).toHaveLength(1);

    await source.commit(webFiles('web:3'));
    await release.ready();
    await eventually(async () => expect(await answerOf(s)).toBe('web:3'), 500);
  }),
);

test.concurrent(
  'a migration that fails shows its last lines, masked, and the old version goes on answering',
  inScenario(async (s) => {
    const files = (tag, script) => {
      const job = `resource migrate 'batch/Job@v1' = {
  metadata: { name: 'migrate-${tag.replace(':', '-')}' }
  spec: { backoffLimit: 0, template: { spec: { restartPolicy: 'Never', containers: [
    { name: 'main', image: 'example.test/${tag}', envFrom: [{ secretRef: { name: 'db' } }], ${running(script)} }
  ] } } }
}`;
      const all = webFiles(
        tag,
        '',
        `extension kubernetes with { namespace: '${s.name}', kubeConfig: '' }`,
        job,
      );
      const waiting = all['app.bicep'].replace("name: 'web'", "name: 'web'\n  dependsOn: [migrate]");
      return { ...all, 'app.bicep': waiting };
    };
    await s.setData('Secret', 'db', { PASSWORD: 'correct-horse' });
    await addAccount(s, 'shop');
    await bindRole(s, 'shop', 'admin');
    await grantOnGroup(s, 'shop', s.name, 'deploy', 'administer');
    const source = await s.git('all', { ...environmentFiles(s.name), ...files('web:1', 'true') });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      serviceAccountName: 'shop',
      remediation: { rollback: true },
    });
    await release.ready();

    await source.commit(files('web:2', 'echo $PASSWORD was refused; exit 3'));
    const { message } = await release.reaches('RetriesExceeded');
    expect(message).toMatch(/rolled back to version 1 .*pod migrate-web-2-\S+: .*code 3.* was refused/s);
    expect(JSON.stringify([release.history, await release.events()])).not.toContain('correct-horse');
    expect(await eventually(() => answerOf(s), 500)).toBe('web:1');

    await source.commit(files('web:3', 'true'));
    await release.ready();
    await eventually(async () => expect(await answerOf(s)).toBe('web:3'), 500);
  }),
);

test.concurrent(
  'a rotated secret reaches the process that reads it by reference',
  inScenario(async (s) => {
    // Radius hands a pod the base64 of a raw value, and a value that is marked as base64 as it is.
    const store = `@secure()
param password string
resource store 'Applications.Core/secretStores@${CORE}' = {
  name: 'store'
  properties: { application: app.id, data: { key: { encoding: 'base64', value: password } } }
}`;
    const reads = "env: { ANSWER: { valueFrom: { secretRef: { source: store.id, key: 'key' } } } }";
    await s.setData('Secret', 'given', { password: 'first-password' });
    const source = await s.git('all', { ...environmentFiles(s.name), ...webFiles('web:1', reads, store) });
    const parametersFrom = [{ kind: 'Secret', name: 'given' }];
    const release = await s.release('shop', { sourceRef: source.ref, parametersFrom });
    await release.ready();
    expect(await eventually(() => answerOf(s), 500)).toBe('first-password');

    await s.setData('Secret', 'given', { password: 'second-password' });
    await eventually(async () => expect(await answerOf(s)).toBe('second-password'), 500);
    await release.ready();
  }),
);
