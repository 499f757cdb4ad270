import { execFileSync } from 'node:child_process';
import { mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { resourceId } from '../../pkg/radius/ids.ts';
import { retains } from '../../release/retain.ts';
import { findCheckout } from './checkout.ts';
import { GITOPS_CONFIG } from './gitops-config.ts';
import { migration } from './migration.ts';
import { shellWord } from '../../pkg/base/shell.ts';
import { RELEASES_FILE, SOURCE_FILE, toName } from './scaffold.ts';
import { fluxUrl } from './source.ts';
import { starter } from './starter.ts';
import { writeNewFiles } from './write.ts';

let folder;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'flux-radius-init-'));
});
afterEach(() => rm(folder, { recursive: true }));

describe('the starter', () => {
  const source = { name: 'shop', namespace: 'apps', branch: 'main' };

  test.each([
    ['git@example.com:org/shop.git', { url: 'ssh://git@example.com/org/shop.git', hadCredentials: false }],
    ['https://token@example.com/shop', { url: 'https://example.com/shop', hadCredentials: true }],
    ['https://example.com/a\nkind: Secret', undefined],
    ['../shop.git', undefined],
    ['file:///srv/shop.git', undefined],
  ])('reads the URL %j', (written, read) => {
    expect(fluxUrl(written)).toEqual(read);
  });

  test.each([
    ['Applications.Datastores/sqlDatabases', ['shop-prod']],
    ['Applications.Dapr/stateStores', ['shop-prod']],
    ['Radius.Data/postgreSqlDatabases', ['shop-prod']],
    ['Radius.Compute/persistentVolumes', ['shop-prod']],
    ['Applications.Core/containers', []],
  ])('%s is retained by %j', (type, names) => {
    const id = resourceId({ group: 'shop', type, name: 'db' });
    const keeping = starter(source, undefined).manifests[RELEASES_FILE].filter(({ spec }) =>
      retains(spec.retain)(id),
    );
    expect(keeping.map(({ metadata }) => metadata.name)).toEqual(names);
  });

  test('a folder gives its name', () => {
    expect(toName(' My Café_v2!', 28)).toBe('my-cafe-v2');
    expect(toName('abc-def', 4)).toBe('abc');
  });

  test.each(["it's", '2048', 'a'.repeat(29)])('refuses the name %s', (name) => {
    expect(() => starter({ ...source, name }, undefined)).toThrow('cannot name an application');
  });

  test('a shell reads a quoted word as it was', () => {
    const word = `a'b "c" $(false) \\ ;`;
    expect(execFileSync('sh', ['-c', `printf %s ${shellWord(word)}`], { encoding: 'utf8' })).toBe(word);
  });

  test('SSH gets a Secret, and a step that makes it', () => {
    const { manifests, steps } = starter({ ...source, url: 'ssh://git@example.com/shop' }, undefined);
    expect(manifests[SOURCE_FILE][0].spec.secretRef).toEqual({ name: 'shop-auth' });
    expect(steps.flatMap(({ commands }) => commands)).toContain(
      'flux -n apps create secret git shop-auth --url=ssh://git@example.com/shop',
    );
  });

  test("in a new folder of a repository, paths are from the repository's root", async () => {
    execFileSync('git', ['init', '--quiet', '--initial-branch=trunk', folder]);
    const checkout = await findCheckout(join(folder, 'apps/shop'));
    expect(checkout).toEqual({ prefix: 'apps/shop/', branch: 'trunk' });
    const { manifests, warnings } = starter(source, checkout);
    expect(manifests[RELEASES_FILE].map(({ spec }) => spec.path)).toEqual([
      './apps/shop/dev',
      './apps/shop/prod',
    ]);
    expect(warnings).toEqual([expect.stringContaining('placeholder')]);
  });

  test('nothing is written if a broken link, or a file where a folder should be, is in the way', async () => {
    await symlink('nowhere', join(folder, 'link'));
    await writeFile(join(folder, 'file'), '');
    await expect(writeNewFiles(folder, { first: '', link: '', 'file/a/b': '' })).rejects.toThrow(
      /link, .*file$/,
    );
    expect(await readdir(folder)).toEqual(['file', 'link']);
  });
});

describe(GITOPS_CONFIG, () => {
  async function migrate(config) {
    const files = {
      [GITOPS_CONFIG]: config,
      'app.bicep': '',
      'env.bicep': '',
      'app.bicepparam': "// for prod\nusing './app.bicep'\n",
    };
    for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
    const { manifests, warnings } = await migration(join(folder, GITOPS_CONFIG), {
      name: 'git',
      namespace: 'apps',
    });
    const releases = manifests[RELEASES_FILE].map(({ metadata, spec }) => [
      metadata.name,
      spec.path,
      spec.group,
    ]);
    return { releases, warnings };
  }

  const CONFIG = `config:
  - name: env.bicep
    params: ~
  - &app
    name: app.bicep
    params: app.bicepparam
    resourceGroup: 007
  - <<: *app
    namespace: prod
    resourceGroup: no
`;

  test.each([
    ['UTF-8', CONFIG],
    ['UTF-16 with CRLF', Buffer.from(`\ufeff${CONFIG.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ])('in %s, each entry becomes a release in the same group', async (_form, config) => {
    expect(await migrate(config)).toEqual({
      releases: [
        ['env', './env.bicep', 'env'],
        ['app-app', './app.bicepparam', '007'],
        ['app-prod', './app.bicepparam', 'no'],
      ],
      warnings: [],
    });
  });

  test('what Radius ignores is ignored, with a warning', async () => {
    const { releases, warnings } = await migrate(
      'config:\n- name: x.bicep\n  resourcegroup: y\n---\nconfig: []\n',
    );
    expect(releases).toEqual([['x', './x.bicep', 'x']]);
    expect(warnings).toEqual([
      expect.stringMatching(/:4:1: Radius reads only the first document/),
      expect.stringMatching(/:3:18: resourcegroup is left out/),
      expect.stringMatching(/:2:9: x.bicep is not in /),
    ]);
  });

  test.each([
    ['', ':1:1: config must be a list'],
    ['# none\nconfig: []', ':2:9: config must be a list'],
    ['config:\n\t- name: app.bicep', ':2:1: this is not valid YAML'],
    ['config:\n- name:\u00a0app.bicep\n  params: a', ':2:8: this is a no-break space'],
    ['config:\n- app.bicep', ':2:3: write this entry like'],
    ['config:\n- params: app.bicepparam', ':2:3: name must be the path of a .bicep file'],
    ['config:\n- name: [app.bicep]', ':2:9: name must be one value'],
    ['config:\n- name: ../app.bicep', ':2:9: ../app.bicep leaves the repository'],
    ['config:\n- name: app.bicep\n  params: p.json', ':3:11: params must be the path of a .bicepparam'],
    ['config:\n- name: app.bicep\n  resourceGroup: a b', ':3:18: spec.group "a b"'],
    ['config:\n- name: app.bicep\n- name: app.bicep', ':3:3: this entry overwrites the one at'],
    [
      'config:\n- name: env.bicep\n  params: app.bicepparam',
      ':3:11: app.bicepparam uses ./app.bicep, but Radius deploys env.bicep',
    ],
  ])('%j is refused', async (config, message) => {
    await expect(migrate(config)).rejects.toThrow(GITOPS_CONFIG + message);
  });
});
