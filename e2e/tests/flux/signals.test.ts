// What people see at the far end of Flux's notification-controller. GitHub and PagerDuty are mocks.
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { createAlert, patchFluxCrds, receivedAlerts } from '../../harness/alerts.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { useStack } from '../../harness/suite.ts';
import { StackState } from '../../stack/state.ts';

const { cluster, inScenario } = useStack();
const { stack } = cluster;

const sha = (revision) => revision.replace('main@sha1:', '');

/** `answer` gives the code and the body of each reply. */
async function serve(answer) {
  const server = createServer(async (request, response) => {
    const [code, body] = await answer(request);
    response.writeHead(code, { 'content-type': 'application/json', connection: 'close' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

async function mockGitHub(s) {
  const statuses = [];
  const server = await serve(async (request) => {
    const [, commit] = /\/repos\/acme\/shop\/statuses\/(\w+)$/.exec(request.url) ?? [];
    if (commit) statuses.push({ sha: commit, ...(await json(request)) });
    return commit ? [201, '{}'] : [200, '[]'];
  });
  await s.setData('Secret', 'github', { token: 'unchecked' });
  const address = `${server.url}/acme/shop`;
  await createAlert(s, 'RadiusRelease', { type: 'github', address, secretRef: { name: 'github' } });
  return { ...server, statuses };
}

async function mockPagerDuty(s) {
  const actions = [];
  const server = await serve(async (request) => {
    const { event_action: action } = await json(request);
    if (request.url === '/v2/enqueue') actions.push(action);
    return [202, '{}'];
  });
  await createAlert(s, 'RadiusRelease', { type: 'pagerduty', address: server.url, channel: 'routing-key' });
  return { ...server, actions };
}

test(
  'a github Provider sets the status of the commit that was deployed',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await using github = await mockGitHub(s);
    const { statuses } = github;

    const { 'env.bicep': template, ...parameters } = environmentFiles(s.name);
    const templates = await s.git('templates', { 'env.bicep': `${template}var unused = 1\n` });
    const source = await s.git('parameters', parameters);
    const release = await s.release('shop', { sourceRef: source.ref, templateSources: [templates.ref] });
    const first = sha((await release.ready()).lastAppliedRevision);
    const states = () => statuses.map((status) => [status.sha, status.state]);
    await eventually(() => expect(states()).toEqual([[first, 'success']]));

    // The commit is the same, so only a token gets this second success past Flux's deduplication.
    await templates.commit({ 'env.bicep': 'resource' });
    await eventually(() => expect(states().at(-1)).toEqual([first, 'failure']));
    await templates.commit({ 'env.bicep': template });
    await eventually(() => expect(states().at(-1)).toEqual([first, 'success']));

    const second = sha(await source.commit({ 'env.bicepparam': "using './env.bicep'\nparam namespace = 1" }));
    await eventually(() => expect(states().at(-1)).toEqual([second, 'failure']));
    expect(statuses.at(-1)).toMatchObject({
      context: expect.stringMatching(/^radiusrelease\/shop\//),
      description: 'invalid parameters',
    });
  }),
);

test(
  'a commit that waits is not green, and an incident stays open from the failure to the recovery',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await using github = await mockGitHub(s);
    await using pagerDuty = await mockPagerDuty(s);
    await createAlert(s, 'RadiusRelease');
    const source = await s.git('all', environmentFiles(s.name));
    const release = await s.release('shop', { sourceRef: source.ref });
    await release.ready();

    const broken = sha(await source.commit({ ...deployment('app', extender('a')), 'app.bicep': 'resource' }));
    await eventually(() => expect(pagerDuty.actions).toEqual(['trigger']));
    await eventually(() => expect(github.statuses.at(-1)).toMatchObject({ sha: broken, state: 'failure' }));

    // With this annotation, as the Flux Operator's previews set it, Flux passes every event to GitHub.
    await release.patch({ spec: { suspend: true } });
    const mended = sha(await source.commit(deployment('app', extender('a'), 'var unused = 1')));
    await release.patch({
      metadata: { annotations: { 'event.toolkit.fluxcd.io/commit': mended } },
      spec: { suspend: false, approvePlan: 'manual' },
    });
    await release.reaches('ApprovalRequired');
    await eventually(async () =>
      expect((await receivedAlerts(s)).map(({ metadata }) => metadata.reason)).toEqual(
        expect.arrayContaining(['BuildWarning', 'ApprovalRequired']),
      ),
    );
    const approved = github.statuses.length;

    await new TestCli(s).ok('approve shop');
    await eventually(() => expect(github.statuses.at(-1)).toMatchObject({ sha: mended, state: 'success' }));
    await eventually(() => expect(pagerDuty.actions).toEqual(['trigger', 'resolve']));
    const early = github.statuses.slice(0, approved).filter((status) => status.sha === mended);
    expect(early.filter(({ state }) => state !== 'pending')).toEqual([]);
  }),
);

test(
  'a restart of source-controller with empty storage changes no condition of 50 releases, and sends no alert',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await createAlert(s, 'RadiusRelease');
    const platform = await s.git('platform', environmentFiles(s.name));
    const releases = [await s.release('platform', { sourceRef: platform.ref })];
    await releases[0].ready();
    const names = Array.from({ length: 49 }, (_, index) => `app${index}`);
    const files = names.map((name) => deployment(`${name}/app`, extender(name)));
    const source = await s.git('applications', Object.assign({}, ...files));
    for (const name of names) releases.push(await s.release(name, { sourceRef: source.ref, path: name }));
    for (const release of releases) await release.ready();
    const successes = async () => (await receivedAlerts(s)).filter(({ metadata }) => metadata.commit_status);
    await eventually(async () => expect(await successes()).toHaveLength(50), 250);
    const alerts = await receivedAlerts(s);
    const seen = releases.map(({ history }) => history.length);

    const log = join(stack.dir, 'controller.log');
    const logged = (await readFile(log)).length;
    const allHaveLogged = (start) =>
      eventually(async () => {
        const lines = (await readFile(log)).subarray(logged).toString().split('\n');
        const ours = lines.filter(
          (line) => line.includes(`"namespace":"${s.name}"`) && line.includes(`"msg":"${start}`),
        );
        expect(new Set(ours.map((line) => JSON.parse(line).name)).size).toBe(50);
      }, 250);
    await stack.stop('source-controller', 'SIGKILL');
    try {
      await rm(StackState.read(stack.dir).path('artifacts'), { recursive: true });
      // A controller that starts now has no artifact in its cache, so every release finds the source away.
      await cluster.restartController();
      await allHaveLogged('Waiting: ');
    } finally {
      await stack.start('source-controller');
    }
    await allHaveLogged('Reconciliation finished');

    for (const [index, { history }] of releases.entries())
      for (const { status } of history.slice(seen[index]))
        expect(status.conditions).toEqual(history[seen[index] - 1].status.conditions);
    // Alerts are posted in order, so any that the restart had caused would come before this one.
    await releases[0].patch({ spec: { interval: '2h' } });
    await eventually(async () => expect(await successes()).toHaveLength(51), 250);
    expect((await receivedAlerts(s)).slice(0, -1)).toEqual(alerts);
  }),
);
