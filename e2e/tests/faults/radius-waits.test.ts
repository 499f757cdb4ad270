import { expect, test } from '@jest/globals';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { outputOf } from '../../harness/program.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;
const kubectl = (...args) => outputOf('kubectl', args, { env: stack.env });

/** Removes the records that ucpd writes, in the background, after its first start. */
async function unregister(namespace, isUnwritten) {
  const { items } = JSON.parse(
    await kubectl('get', 'resources.ucp.dev', '-n', 'radius-system', '-o', 'json'),
  );
  const ofProvider = new RegExp(`/System.Resources/resourceProvider(s|Summaries)/${namespace}(/|$)`, 'i');
  const records = items.filter(({ entries }) =>
    entries.some(({ id }) => ofProvider.test(id) && isUnwritten(id)),
  );
  expect(records).not.toEqual([]);
  await kubectl(
    'delete',
    'resources.ucp.dev',
    '-n',
    'radius-system',
    '--wait=false',
    ...records.map(({ metadata }) => metadata.name),
  );
}

async function restoreRadius() {
  await stack.stop('ucpd-http', 'SIGKILL');
  await stack.start('ucpd');
  await stack.start('applications-rp');
}

async function runs() {
  const metrics = await (await fetch(stack.env.METRICS_URL)).text();
  return [...metrics.matchAll(/^controller_runtime_reconcile_total\{.*radiusrelease.*\} (\d+)$/gm)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
}

test(
  'releases wait calmly through each state of an install or an upgrade of Radius',
  inScenario(async (s) => {
    const source = await s.git('all', { ...environmentFiles(s.name), ...deployment('app', extender('old')) });
    // One counted failure would stall them.
    const spec = { sourceRef: source.ref, remediation: { retries: 0 }, retryInterval: '1s' };
    const running = await s.release('running', spec);
    await running.ready();

    let fresh;
    /** Waits until both have met this state of Radius, and have asked again several times. */
    async function expectWaiting(cause) {
      for (const release of [running, fresh]) {
        await eventually(async () =>
          expect((await release.reaches('RadiusUnavailable')).message).toMatch(cause),
        );
      }
      const before = await runs();
      await eventually(async () => expect(await runs()).toBeGreaterThan(before + 3));
    }

    try {
      await stack.stop('ucpd', 'SIGKILL');
      await source.commit(deployment('app', extender('next')));
      const other = await s.git('other', environmentFiles(`${s.name}-other`));
      fresh = await s.release('fresh', { ...spec, sourceRef: other.ref, group: `${s.name}-other` });
      await expectWaiting(/HTTP 503/);

      await kubectl('delete', 'apiservice', 'v1alpha3.api.ucp.dev');
      await expectWaiting(/HTTP 404/);

      await stack.stop('applications-rp', 'SIGKILL');
      await stack.start('ucpd');
      await expectWaiting(/HTTP 502/);

      await unregister('Applications.Core', (id) => /Summaries|\/locations\//i.test(id));
      await expectWaiting(/not registered Applications.Core yet/);

      await unregister('Applications.Core', () => true);
      await expectWaiting(/not registered Applications.Core yet/);
    } finally {
      await restoreRadius();
    }

    for (const release of [running, fresh]) {
      await release.ready();
      const statuses = release.history.map(({ status }) => status);
      expect(statuses.filter((status) => status?.remediation)).toEqual([]);
      const failures = statuses
        .flatMap((status) => status?.conditions ?? [])
        .filter(({ type, status }) => type === 'Stalled' || (type === 'Ready' && status === 'False'));
      expect(new Set(failures.map(({ reason }) => reason))).toEqual(new Set(['RadiusUnavailable']));
    }
    // The recorder folds a repeated event into a count.
    const warnings = await kubectl(
      'get',
      'events',
      '-n',
      s.name,
      '--field-selector=type=Warning',
      '-o',
      'jsonpath={range .items[*]}{.involvedObject.name} {.reason} {.count}{"\\n"}{end}',
    );
    expect(warnings.split('\n').sort()).toEqual(['fresh RadiusUnavailable 1', 'running RadiusUnavailable 1']);
    expect(await s.resource('Applications.Core/extenders/next')).toBeDefined();
  }),
);
