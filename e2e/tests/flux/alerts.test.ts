import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { createAlert, patchFluxCrds, receivedAlerts, RECEIVER } from '../../harness/alerts.ts';
import { application, container, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const alertArrives = (s, alert) =>
  eventually(async () => expect(await receivedAlerts(s)).toContainEqual(expect.objectContaining(alert)));

test(
  'an Alert on releases hears of changes, failures and recoveries, and nothing of a quiet reconcile',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await createAlert(s, 'RadiusRelease');
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      ...deployment('app', extender('a'), extender('b')),
    });
    const release = await s.release('shop', { sourceRef: source.ref, suspend: true });
    const annotations = { 'event.toolkit.fluxcd.io/team': 'checkout', 'example.test/private': 'no' };
    await release.patch({ metadata: { annotations }, spec: { suspend: false } });
    await release.ready();

    const changed = deployment('app', extender('a', 'size: 2'), extender('c'));
    const revision = await source.commit(changed);
    await release.ready();
    await alertArrives(s, {
      message: `Applied revision: ${revision}`,
      metadata: { revision, team: 'checkout', commit_status: 'update' },
    });
    const [changes] = await eventually(async () => {
      const found = (await receivedAlerts(s)).filter(({ message }) => message.includes('deleted'));
      expect(found).toMatchObject([
        { severity: 'info', involvedObject: { kind: 'RadiusRelease', name: 'shop' } },
      ]);
      return found;
    });
    expect(changes.metadata).toEqual({ revision, team: 'checkout' });
    expect(changes.message.replaceAll('Applications.Core/extenders/', '').split('\n').sort()).toEqual([
      'a updated',
      'b deleted',
      'c created',
    ]);

    await release.request();
    await release.ready();
    const broken = await source.commit({ 'app.bicep': 'resource' });
    const { message } = await release.reaches('BuildFailed');
    await alertArrives(s, {
      severity: 'error',
      reason: 'BuildFailed',
      message,
      metadata: { revision: broken, team: 'checkout' },
    });
    // Alerts are posted in order, so any that the quiet reconcile had posted would have come first.
    expect((await receivedAlerts(s)).filter(({ metadata }) => metadata.revision === revision)).toHaveLength(
      2,
    );

    await source.commit(changed);
    await alertArrives(s, { severity: 'info', message: 'Recovered from BuildFailed' });
  }),
);

test(
  'a failure that repeats is posted in the same words, so that Flux drops the repeats',
  inScenario(async (s) => {
    const posts = [];
    await using relay = createServer(async (request, response) => {
      const event = await json(request);
      const { status } = await fetch(cluster.stack.env.EVENTS_URL, {
        method: 'POST',
        body: JSON.stringify(event),
      });
      if (event.involvedObject.namespace === s.name && event.severity === 'error')
        posts.push({ event, status });
      response.writeHead(status, { connection: 'close' }).end();
    });
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    await using _controller = await cluster.restartController(
      '--events-addr',
      `http://127.0.0.1:${relay.address().port}/`,
    );

    const template = application('shop', container('web', "'example.test/does-not-exist:1'"));
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      'app.bicep': template,
      'app.bicepparam': "using './app.bicep'",
    });
    await s.release('shop', { sourceRef: source.ref, retryInterval: '1s' });
    await eventually(() => expect(posts.length).toBeGreaterThanOrEqual(3));
    await s.abandon();

    const identities = posts.map(({ event }) => JSON.stringify([event.message, event.metadata]));
    expect(new Set(identities).size).toBe(1);
    const replay = () =>
      fetch(cluster.stack.env.EVENTS_URL, { method: 'POST', body: JSON.stringify(posts[1].event) });
    await eventually(async () => expect((await replay()).status).toBe(429));
  }),
);

test(
  'a notification-controller that never answers delays no deployment',
  inScenario(async (s) => {
    const unanswered = [];
    await using silent = createServer(async (request) => unanswered.push((await json(request)).message));
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    await using _controller = await cluster.restartController(
      '--events-addr',
      `http://127.0.0.1:${silent.address().port}/`,
    );

    const source = await s.git('all', environmentFiles(s.name));
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();
    await source.commit(deployment('app', extender('a')));
    await release.ready();

    // Both revisions are deployed, while the very first alert is still being tried.
    await eventually(() => expect(unanswered).not.toEqual([]));
    expect(new Set(unanswered)).toEqual(new Set(['Applications.Core/environments/prod created']));
  }),
);

test(
  'a Receiver triggers a release',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    const release = await s.release('shop', {
      sourceRef: (await s.git('all', environmentFiles(s.name))).ref,
    });
    await release.ready();

    await s.setData('Secret', 'webhook', { token: 'shared' });
    const metadata = { namespace: s.name, name: 'hook' };
    const resources = [
      { apiVersion: 'radius.contrib.fluxcd.io/v1alpha1', kind: 'RadiusRelease', name: 'shop' },
    ];
    const receiver = { metadata, spec: { type: 'generic', secretRef: { name: 'webhook' }, resources } };
    await eventually(() => cluster.kube.apply(RECEIVER, receiver, cluster.signal));
    await eventually(async () => {
      const { status } = await cluster.kube.get(RECEIVER, metadata, cluster.signal);
      expect(
        (await fetch(cluster.stack.env.RECEIVER_URL + status.webhookPath, { method: 'POST', body: '{}' }))
          .status,
      ).toBe(200);
    });
    expect((await release.ready()).lastHandledReconcileAt).toMatch(/^\d{4}-/);
  }),
);
