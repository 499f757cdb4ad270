import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { CONFIG_MAP, EVENT, SECRET } from '../../../pkg/kube/objects.ts';
import { createAlert, patchFluxCrds, receivedAlerts } from '../../harness/alerts.ts';
import { application, container, CORE, deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { GitSource } from '../../harness/sources.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { kube, signal, stack } = cluster;

/** Every spelling of any marker has this in it, or is its base64. */
const STEM = 'zq7marker';
const marker = (name) => `${name}<${STEM}>"${name}"`;

/** All that the controller has written about a scenario, and what the plugin prints of it. */
async function everythingWritten(s, releases) {
  const list = async (kind) => (await kube.list(kind, { namespace: s.name }, signal)).items;
  const history = (await list(SECRET)).flatMap(({ data }) =>
    data.snapshot ? JSON.parse(gunzipSync(Buffer.from(data.snapshot, 'base64'))) : [],
  );
  const cli = new TestCli(s);
  const printed = await Promise.all(
    ['get -o json', 'events', 'tree shop', 'history shop', 'export --all'].map((line) => cli.run(line)),
  );
  return {
    statuses: releases.map((release) => release.history),
    events: await list(EVENT),
    alerts: await receivedAlerts(s),
    configMaps: await list(CONFIG_MAP),
    history: [
      history,
      history.flatMap(({ sources }) => sources.flatMap(({ files }) => Object.values(files).map(atob))),
    ],
    log: await readFile(`${stack.dir}/controller.log`, 'utf8'),
    metrics: await (await fetch(stack.env.METRICS_URL)).text(),
    printed,
  };
}

function expectNoMarker(written, ...markers) {
  const spellings = [STEM, ...markers.map((each) => btoa(each).toLowerCase())];
  const leaks = Object.entries(written).flatMap(([place, content]) => {
    const text = JSON.stringify(content).toLowerCase();
    return spellings.flatMap((each) =>
      text.includes(each) ? `${place}: ${text.substr(Math.max(text.indexOf(each) - 200, 0), 300)}` : [],
    );
  });
  expect(leaks).toEqual([]);
}

test(
  'a secret reaches its destination and nothing else, through success, failure, diff and rollback',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await createAlert(s, 'RadiusRelease');
    await s.setData('Secret', 'given', { password: marker('first') });
    const files = (...more) => ({
      'app.bicepparam': "using './app.bicep'",
      'app.bicep': application(
        'shop',
        '@secure()\nparam password string',
        extender('db', "token: 'Bearer ${password}'\nsecrets: { password: password }"),
        extender('copy', 'listed: db.listSecrets().password\nencoded: base64(password)'),
        'output echoed string = db.properties.token',
        "output plain string = 'visible'",
        ...more,
      ),
    });
    const source = await s.git('all', { ...environmentFiles(s.name), ...files() });
    const release = await s.release('shop', {
      sourceRef: source.ref,
      parametersFrom: [{ kind: 'Secret', name: 'given' }],
      writeOutputsTo: { configMapName: 'outputs' },
    });
    await release.ready();
    expect((await s.resource('Applications.Core/extenders/copy')).properties).toMatchObject({
      listed: marker('first'),
      encoded: btoa(marker('first')),
    });
    expect((await kube.get(CONFIG_MAP, { namespace: s.name, name: 'outputs' }, signal)).data).toEqual({
      plain: 'visible',
    });

    const cli = new TestCli(s);
    const diffs = [];
    await release.patch({ spec: { approvePlan: 'manual' } });
    await s.setData('Secret', 'given', { password: marker('second') });
    await release.reaches('ApprovalRequired');
    await writeFiles(source.place.folder, files(extender('reader', 'read: db.properties.token')));
    for (const format of ['', ' -o json', ' -o markdown'])
      diffs.push(await cli.run(`diff shop --path ${source.place.folder}${format}`));
    expect(diffs.map(({ stdout }) => stdout)).toEqual(
      Array(3).fill(expect.stringMatching(/token.*secure.*reader/s)),
    );
    await release.patch({ spec: { approvePlan: null } });
    await release.ready();

    // Radius quotes the first in lower case, and the pod's status quotes the second.
    const quoted = `resource bad 'Applications.Core/applications@${CORE}' = {
      name: 'bad'
      properties: { environment: environment, extensions: [{ kind: 'kubernetesNamespace', namespace: toLower(password) }] }
    }`;
    await source.commit(files(quoted));
    expect((await release.reaches('DeploymentFailed')).message).toContain(
      "'(secure)' is an invalid namespace name",
    );
    await source.commit(files('output number int = int(substring(password, 3))'));
    diffs.push(await cli.run(`diff shop --path ${source.place.folder}`));
    await release.reaches('BuildFailed');
    await release.patch({ spec: { remediation: { rollback: true } } });
    await source.commit(
      files(container('web', "'example.test/does-not-exist:${split(split(password, '<')[1], '>')[0]}'")),
    );
    expect((await release.reaches('RetriesExceeded')).message).toMatch(
      /rolled back to version 1.*\(secure\)/s,
    );

    await release.patch({ spec: { rollbackTo: 1 } });
    await release.ready();
    expect((await s.resource('Applications.Core/extenders/copy')).properties.listed).toBe(marker('second'));
    await eventually(async () =>
      expect((await receivedAlerts(s)).map(({ reason }) => reason)).toContain('RetriesExceeded'),
    );
    expectNoMarker({ ...(await everythingWritten(s, [release])), diffs }, marker('first'), marker('second'));
  }),
);

test(
  "an operator's secret stays hidden when a recipe echoes it to another release, or that release reads it",
  inScenario(async (s) => {
    const recipe = new GitSource(s.placeFor('recipe'));
    await recipe.push({
      'main.tf': `variable "context" {\n  type = any\n  default = null\n}\nvariable "token" {}
resource "terraform_data" "server" {
  lifecycle {
    precondition {
      condition = var.token == ""
      error_message = "The cloud has refused \${var.token} for this."
    }
  }
}\n`,
    });
    const settings = `{ templateKind: 'terraform', templatePath: 'git::${recipe.url}', parameters: { token: token } }`;
    const files = environmentFiles(
      s.name,
      `recipes: { 'Applications.Datastores/redisCaches': { default: ${settings} } }`,
    );
    files['env.bicep'] += '@secure()\nparam token string\n';
    await s.setData('Secret', 'cloud', { token: marker('cloud') });
    const platform = await s.release('platform', {
      sourceRef: (await s.git('platform', files)).ref,
      parametersFrom: [{ kind: 'Secret', name: 'cloud' }],
    });
    await platform.ready();

    const source = await s.git(
      'app',
      deployment(
        'app',
        `resource cache 'Applications.Datastores/redisCaches@${CORE}' = { name: 'cache', properties: { environment: environment } }`,
      ),
    );
    const release = await s.release('shop', { sourceRef: source.ref });
    expect((await release.reaches('DeploymentFailed')).message).toMatch(/The cloud has refused\s+\(secure\)/);

    await writeFiles(
      source.place.folder,
      deployment('app', extender('peek', `seen: string(reference(environment, '${CORE}').recipes)`)),
    );
    const diff = await new TestCli(s).run(`diff shop --path ${source.place.folder}`);
    expect(diff.stdout).toMatch(/seen.*\(secure\)/);
    expectNoMarker({ ...(await everythingWritten(s, [platform, release])), diff }, marker('cloud'));
  }),
);
