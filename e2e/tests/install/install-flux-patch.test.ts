import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { useBareCluster } from '../../harness/bare-cluster.ts';
import { eventually } from '../../harness/eventually.ts';
import { writeFiles } from '../../harness/files.ts';
import { repository } from '../../stack/toolchain.ts';

const { run, output, path } = useBareCluster(['kube-apiserver']);

const GROUP = 'notification.toolkit.fluxcd.io';
const release = { kind: 'RadiusRelease', name: '*' };
const specs = {
  alerts: { providerRef: { name: 'chat' }, eventSources: [release] },
  receivers: { type: 'generic', secretRef: { name: 'token' }, resources: [release] },
};

/** 2.7 and 2.8 are not pinned. Their stand-in is 2.6 without v1beta1, the version that 2.7 removed. */
async function crdOf(flux, plural) {
  const modules = flux === '2.9' ? process.env.FLUX_MODULES : process.env.OLD_FLUX_MODULES;
  const file = join(modules, `notification-controller/config/crd/bases/${GROUP}_${plural}.yaml`);
  const crd = parse(await readFile(file, 'utf8'));
  if (flux !== '2.6') crd.spec.versions = crd.spec.versions.filter(({ name }) => name !== 'v1beta1');
  return crd;
}

async function replaceCrds(crds) {
  await output('kubectl', ['delete', 'crds', '--all']);
  await output('kubectl', ['create', '-f', '-'], stringify({ apiVersion: 'v1', kind: 'List', items: crds }));
}

/** Tries an object that names a release in each version of each CRD. */
function tryObjects(crds) {
  const items = crds.flatMap(({ spec: { names, versions } }) =>
    versions.map(({ name }) => ({
      apiVersion: `${GROUP}/${name}`,
      kind: names.kind,
      metadata: { name: 'releases' },
      spec: specs[names.plural],
    })),
  );
  return run(
    'kubectl',
    ['create', '--dry-run=server', '-f', '-'],
    stringify({ apiVersion: 'v1', kind: 'List', items }),
  );
}

const patch = (flux, plural) =>
  run('kubectl', [
    'patch',
    `crd/${plural}.${GROUP}`,
    '--type=json',
    `--patch-file=${path(`flux/${flux}/${plural}.json`)}`,
  ]);

beforeAll(() => cp(join(repository, 'deploy/flux'), path('flux'), { recursive: true }));

test.each(['2.6', '2.7', '2.8', '2.9'])(
  'the patch for Flux %s lets every version name a release',
  async (flux) => {
    const crds = await Promise.all(Object.keys(specs).map((plural) => crdOf(flux, plural)));
    await replaceCrds(crds);
    await eventually(async () =>
      expect((await tryObjects(crds)).stderr).toContain('Unsupported value: "RadiusRelease"'),
    );

    for (const plural of Object.keys(specs)) expect(await patch(flux, plural)).toMatchObject({ code: 0 });
    await eventually(async () => expect(await tryObjects(crds)).toMatchObject({ code: 0 }));

    // A bootstrap kustomization.yaml gives what kubectl did.
    await writeFiles(path('.'), {
      'gotk-components.yaml': crds.map((crd) => stringify(crd)).join('---\n'),
      'kustomization.yaml': stringify({
        resources: ['gotk-components.yaml', 'flux/rbac.yaml'],
        components: [`flux/${flux}`],
      }),
    });
    const built = parseAllDocuments(await output('kustomize', ['build', path('.')])).map((each) =>
      each.toJS(),
    );
    const live = JSON.parse(await output('kubectl', ['get', 'crds', '-o', 'json'])).items;
    const schemas = (objects) =>
      objects.flatMap(({ spec }) => spec?.versions.map(({ schema }) => schema) ?? []);
    expect(schemas(built)).toEqual(schemas(live));

    await output('flux-radius', ['uninstall', '--silent']);
    const restored = JSON.parse(await output('kubectl', ['get', 'crds', '-o', 'json'])).items;
    expect(schemas(restored)).toEqual(schemas(crds));
  },
);

// The operator adds a FluxInstance's patches to its own kustomization, after those for its own kinds.
test("the FluxInstance's patches give what those for Flux 2.9 do", async () => {
  const crds = await Promise.all(Object.keys(specs).map((plural) => crdOf('2.9', plural)));
  const instance = parse(await readFile(path('flux/operator/flux-instance.yaml'), 'utf8'));
  async function build(fields) {
    await writeFiles(path('.'), {
      'gotk-components.yaml': crds.map((crd) => stringify(crd)).join('---\n'),
      'kustomization.yaml': stringify({ resources: ['gotk-components.yaml'], ...fields }),
    });
    return output('kustomize', ['build', path('.')]);
  }
  expect(await build(instance.spec.kustomize)).toBe(await build({ components: ['flux/2.9'] }));
});

test('the patch for another Flux is refused, rather than landing on the wrong version', async () => {
  await replaceCrds([await crdOf('2.6', 'alerts')]);
  expect([(await patch('2.9', 'alerts')).code, (await patch('2.8', 'alerts')).code]).toEqual([1, 1]);
});

test('notification-controller may read and annotate releases, and no more', async () => {
  await output('kubectl', ['apply', '-f', path('flux/rbac.yaml')]);
  const account = '--as=system:serviceaccount:flux-system:notification-controller';
  await eventually(async () =>
    expect(await output('kubectl', ['auth', 'can-i', '--list', account])).toMatch(
      /^radiusreleases\.radius\.contrib\.fluxcd\.io .*\[get list watch patch\]$/m,
    ),
  );
});
