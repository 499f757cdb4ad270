import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { documentsOf } from '../../examples/objects.ts';
import { outputOf } from '../../harness/program.ts';
import { repository } from '../../stack/toolchain.ts';

const read = (path) => documentsOf(readFileSync(join(repository, 'deploy/radius', path), 'utf8'));
const [{ spec, metadata }] = read('argocd/radius.yaml');

/** As Argo CD's repo server does it: with the CRDs, and with no cluster to look anything up in. */
async function render(moreValues) {
  const { releaseName, valuesObject } = spec.source.helm;
  const chart = join(process.env.RADIUS_MODULE, 'deploy/Chart');
  const flags = ['--name-template', releaseName, '--namespace', spec.destination.namespace, '--include-crds'];
  const input = JSON.stringify({ ...valuesObject, ...moreValues });
  return documentsOf(await outputOf('helm', ['template', chart, ...flags, '--values', '-'], { input }));
}

/** The JSON pointers of the values that differ. */
function differences(one, other, pointer = '') {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other)
    return one === other ? [] : [pointer];
  return Object.keys({ ...one, ...other }).flatMap((key) =>
    differences(one[key], other[key], `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`),
  );
}

const groupOf = ({ apiVersion }) => apiVersion.replace(/\/?[^/]*$/, '');

test("two renders of Radius's chart differ in the fields that the Application ignores, and in no other", async () => {
  const rules = spec.ignoreDifferences.flatMap(({ group = '', kind, name, jsonPointers }) =>
    jsonPointers.map((pointer) => `${group} ${kind} ${name} ${pointer}`),
  );
  const variants = [{}, { database: { enabled: true } }];
  const first = await Promise.all(variants.map(render));
  // The chart writes the time, to the second.
  await setTimeout(1000);
  const second = await Promise.all(variants.map(render));

  expect(second.flat()).toHaveLength(first.flat().length);
  const changed = first
    .flat()
    .flatMap((object, index) =>
      differences(object, second.flat()[index]).map(
        (pointer) => `${groupOf(object)} ${object.kind} ${object.metadata.name} ${pointer}`,
      ),
    );
  const covers = (rule, field) => `${field}/`.startsWith(`${rule}/`);
  expect(changed.filter((field) => !rules.some((rule) => covers(rule, field)))).toEqual([]);
  // The one other rule is for the form that the cluster stores.
  expect(rules.filter((rule) => !changed.some((field) => covers(rule, field)))).toEqual([
    ' Secret database-secret /data/POSTGRES_PASSWORD',
  ]);
  expect(spec.syncPolicy.syncOptions).toContain('RespectIgnoreDifferences=true');
});

test("a sync runs no hook, upgrades the CRDs, and cannot delete Radius's database", async () => {
  const objects = await render({});
  expect(objects.filter((object) => object.metadata.annotations?.['helm.sh/hook'])).toEqual([]);
  expect(objects.map((object) => object.metadata.name)).toContain('resources.ucp.dev');
  expect([spec.source.helm.skipCrds, spec.syncPolicy.automated.prune, metadata.finalizers]).toEqual([
    undefined,
    false,
    undefined,
  ]);
});

test('Argo CD and Flux install the same, and Contour as `rad install` does', () => {
  const [[{ spec: chart }], [{ spec: radius }]] = ['source', 'release'].map((name) =>
    read(`flux/radius/${name}.yaml`),
  );
  const { repoURL, chart: name, targetRevision, helm } = spec.source;
  expect([`oci://${repoURL}/${name}`, targetRevision, helm.valuesObject]).toEqual([
    chart.url,
    chart.ref.tag,
    radius.values,
  ]);

  const [[{ spec: index }], [{ spec: contour }]] = ['source', 'release'].map((file) =>
    read(`flux/contour/${file}.yaml`),
  );
  expect(read('argocd/contour.yaml')[0].spec.source).toEqual({
    repoURL: index.url,
    chart: contour.chart.spec.chart,
    targetRevision: contour.chart.spec.version,
    helm: {
      releaseName: 'contour',
      valuesObject: { ...contour.values, extraDeploy: read('gateway/gateway.yaml') },
    },
  });

  const rad = readFileSync(join(process.env.RADIUS_MODULE, 'pkg/cli/helm/contour.go'), 'utf8');
  expect(rad).toContain(`"${index.url}"`);
  expect(rad).toContain(`ContourChartDefaultVersion = "${contour.chart.spec.version}"`);
});
