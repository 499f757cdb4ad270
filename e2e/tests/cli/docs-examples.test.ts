import { readFileSync } from 'node:fs';
import { cp, mkdtemp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { openWarmCompiler } from '../../../pkg/bicep/testing/test-compiler.ts';
import { parseManifest } from '../../../pkg/radius/resource-types/manifest.ts';
import { buildBlock, buildFile } from '../../examples/bicep.ts';
import { blocksOf, filesIn, findExamples } from '../../examples/find.ts';
import { asObject, documentsOf, fragmentKinds } from '../../examples/objects.ts';
import { useBareCluster } from '../../harness/bare-cluster.ts';
import { writeFiles } from '../../harness/files.ts';
import { repository } from '../../stack/toolchain.ts';

const HOW = `Make it one of these, or teach e2e/tests/cli/docs-examples.test.ts a new kind of example:
  - whole objects, with apiVersion and kind;
  - fields of the spec of one ${fragmentKinds.join(', ')}, bare or under "spec:";
  - a Kustomize file, with its path on the first line: "# overlay/kustomization.yaml";
  - lines of a file under deploy/ or docs/examples/, with its path on the first line;
  - a manifest of resource types;
  - Bicep: a template, a parameter file, or properties of an environment or a container.`;

/** Files that cannot be checked here, and the test that uses each for real. */
const USED_BY = {
  'docs/examples/ci/workflow.yaml': 'tests/cli/diff.test.ts',
  'docs/examples/layout/shop-params/.sops.yaml': 'tests/install/layout.test.ts',
  // The Flux Operator's CRDs are not in the toolchain.
  'docs/examples/previews/resourceset.yaml': 'tests/prune/previews.test.ts',
};

const { output, path } = useBareCluster(['kube-apiserver']);
const examples = findExamples();
const deploy = join(repository, 'deploy');
let bicep;
let crds;

beforeAll(async () => {
  const { FLUX_MODULES, FLUX_EXTRAS, CRD_MODULES } = process.env;
  const flux = (modules, ...names) => names.map((name) => `${modules}/${name}-controller/config/crd/bases`);
  const argo = (name) => `${CRD_MODULES}/argo-cd/manifests/crds/${name}-crd.yaml`;
  const definitions = [
    ...flux(FLUX_MODULES, 'source', 'kustomize', 'notification'),
    ...flux(`${FLUX_EXTRAS}/modules`, 'helm', 'image-reflector', 'image-automation'),
    ...['application', 'applicationset', 'appproject'].map(argo),
    `${CRD_MODULES}/contour/examples/gateway/00-crds.yaml`,
  ];
  await output('kubectl', ['create', '--validate=false', ...definitions.flatMap((each) => ['-f', each])]);
  await output('kubectl', ['create', '-k', join(deploy, 'crds')]);
  for (const plural of ['alerts', 'receivers']) {
    const patch = `--patch-file=${deploy}/flux/2.9/${plural}.json`;
    await output('kubectl', ['patch', `crd/${plural}.notification.toolkit.fluxcd.io`, '--type=json', patch]);
  }
  await output('kubectl', ['wait', '--for=condition=Established', '--timeout=5m', 'crds', '--all']);
  crds = JSON.parse(await output('kubectl', ['get', 'crds', '-o', 'json'])).items;
  bicep = await openWarmCompiler();
});
afterAll(() => bicep?.[Symbol.asyncDispose]());

async function dryRun(example) {
  const items = documentsOf(example.text).map((document) => {
    const object = asObject(document, crds);
    if (object === undefined) throw new Error(`${example.name} is no kind of example that is tested. ${HOW}`);
    return { ...object, metadata: { ...object.metadata, namespace: undefined } };
  });
  const flags = ['--server-side', '--dry-run=server', '--validate=strict', '-o', 'name'];
  const accepted = await output(
    'kubectl',
    ['apply', ...flags, '-f', '-'],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
  expect(accepted.split('\n')).toHaveLength(items.length);
}

/** Builds it among its page's other blocks, and the files that a reader would have. */
async function kustomizeBlock(block, neighbours) {
  const root = await mkdtemp(path('page-'));
  const bootstrap = join(root, 'clusters/prod/flux-system');
  await cp(deploy, join(root, 'deploy'), { recursive: true });
  await cp(join(deploy, 'flux'), join(bootstrap, 'flux'), { recursive: true });
  const fluxCrds = filesIn(`${process.env.FLUX_MODULES}/notification-controller/config/crd/bases`);
  await writeFiles(bootstrap, {
    'gotk-components.yaml': Object.values(fluxCrds).join('\n'),
    'gotk-sync.yaml': '',
  });
  await writeFiles(
    root,
    Object.fromEntries(neighbours.filter((each) => each.path).map((each) => [each.path, each.text])),
  );
  await kustomize(join(root, dirname(block.path)));
}

async function kustomize(folder) {
  expect(await output('kustomize', ['build', folder])).toContain('kind: ');
}

function expectExcerpt({ text, path: file }) {
  const lines = (content) => `\n${content.trim().replaceAll(/^ +/gm, '')}\n`;
  expect(lines(readFileSync(join(repository, file), 'utf8'))).toContain(lines(text.replace(/.*\n/, '')));
}

async function check(example, neighbours) {
  const { name, page, path: file = '', language, text } = example;
  if (page && /^(deploy|docs\/examples)\//.test(file)) return expectExcerpt(example);
  if (name in USED_BY)
    return expect(readFileSync(join(repository, 'e2e', USED_BY[name]), 'utf8')).toContain(basename(name));
  if (language === 'bicep') return page ? buildBlock(bicep, example, neighbours) : buildFile(bicep, file);
  if (basename(file) === 'kustomization.yaml') {
    return page ? kustomizeBlock(example, neighbours) : kustomize(join(repository, dirname(file)));
  }
  if (/^types:/m.test(text)) return expect(parseManifest(text, file, name)).not.toEqual([]);
  if (language === 'yaml') return dryRun(example);
  throw new Error(`${name} is neither YAML nor Bicep. Use it in a test, and add it to USED_BY.`);
}

test.each(examples)('$name', (example) =>
  check(
    example,
    examples.filter(({ page }) => page === example.page),
  ),
);

test.each(['flux/radius', 'flux/contour', 'gateway', 'argocd'])('deploy/radius/%s', async (folder) => {
  await dryRun({ name: folder, text: await output('kustomize', ['build', join(deploy, 'radius', folder)]) });
});

test("the previews' AppProject admits only ConfigMaps and releases, and only in their namespace", () => {
  const { text } = examples.find(({ name }) => name === 'docs/examples/previews/applicationset.yaml');
  const [project, applicationSet] = documentsOf(text);
  expect(applicationSet.spec.template.spec.project).toBe(project.metadata.name);
  expect(project.spec).toMatchObject({
    destinations: [{ namespace: 'previews' }],
    clusterResourceWhitelist: [],
    namespaceResourceWhitelist: [
      { group: '', kind: 'ConfigMap' },
      { group: 'radius.contrib.fluxcd.io', kind: 'RadiusRelease' },
    ],
  });
});

test('blocks are found in lists and quotes too, and pages and files are both searched', () => {
  const markdown =
    '1. Do:\n\n   ```yml title\n   a: 1\n   ```\n\n```\nplain\n```\n> ~~~Bicep\n> // a.bicep\n> ~~~\n';
  expect(blocksOf('p.md', markdown)).toMatchObject([
    { name: 'p.md:3', language: 'yaml', text: 'a: 1\n' },
    { language: '' },
    { language: 'bicep', path: 'a.bicep' },
  ]);
  expect(examples.map(({ page, name }) => page ?? name)).toEqual(
    expect.arrayContaining(['README.md', 'docs/secrets.md', 'docs/examples/layout/shop-params/.sops.yaml']),
  );
});

test.each([
  ['yaml', 'noSuchField: 1', 'no kind of example'],
  ['yaml', 'remediation: { retires: 2 }', 'retires'],
  ['yaml', 'engine: Fast', 'Unsupported value'],
  ['yaml', 'apiVersion: example.com/v1\nkind: Thing\nmetadata: { name: a }', 'no matches for kind'],
  ['yaml', '# a/kustomization.yaml\nresources: [../deploy/none]', 'deploy/none'],
  ['yaml', '# deploy/radius/flux/radius/source.yaml\ntag: 0.1.0', 'toContain'],
  ['bicep', "param count int = 'one'", 'BCP033'],
  ['bicep', 'recipeConfig: { noSuchProperty: 1 }', 'BCP037'],
])('a wrong %s block fails: %j', async (language, text, complaint) => {
  const blocks = blocksOf('page.md', `\`\`\`${language}\n${text}\n\`\`\`\n`);
  await expect(check(blocks[0], blocks)).rejects.toThrow(complaint);
});
