import { existsSync } from 'node:fs';
import { chmod, copyFile, readFile, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loopbackKeyPair, startRegistry } from '../../../pkg/bicep/registry/testing/test-registry.ts';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { deployment, environmentFiles, extender } from '../../harness/bicep.ts';
import { writeFiles } from '../../harness/files.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const MARKER = 'planted-outside-the-source';

test(
  'no file reaches anything outside its source',
  inScenario(async (s) => {
    await using outside = await createScratch('outside');
    const at = (name) => join(outside.path, name);
    // From any folder, this leads to the planted files.
    const up = (name) => '../'.repeat(20) + at(name).slice(1);
    const keyPair = await loopbackKeyPair();
    await using registry = await startRegistry(keyPair);
    const json = {
      $schema: 'https://schema.test/deploymentTemplate.json#',
      contentVersion: '1.0.0.0',
      resources: [],
    };
    const armTemplate = JSON.stringify({ ...json, outputs: { a: { type: 'string', value: MARKER } } });
    registry.publish('m', '1', armTemplate);
    await writeFiles(outside.path, {
      'a.txt': MARKER,
      'a.bicep': `@export()\nvar a = '${MARKER}'\noutput b int = '${MARKER}'`,
      'a.bicepparam': `using none\nparam a = '${MARKER}'`,
      'a.json': armTemplate,
      'ca.pem': keyPair.cert,
      az: `#!/bin/sh\n: >'${at('az-ran')}'\necho '{"accessToken": "${MARKER}"}'\n`,
    });
    await chmod(at('az'), 0o700);
    await copyFile(cluster.stack.env.FLUX_RADIUS_TYPES, at('a.tgz'));
    // Bicep's files are below TMPDIR, so this config is in a folder above them.
    const planted = { moduleAliases: { br: { planted: { registry: registry.host, modulePath: MARKER } } } };
    await writeFiles(outside.path, { 'bicepconfig.json': JSON.stringify(planted) });
    await using _controller = await cluster.restartController({
      PLANTED: MARKER,
      DOTNET_PLANTED: MARKER,
      TMPDIR: outside.path,
      SSL_CERT_FILE: at('ca.pem'),
      PATH: outside.path + delimiter + cluster.stack.env.PATH,
    });

    // Each is on line 2. If it were let through, Bicep's type error would quote the marker.
    const template = (line) => ({ 'a.bicep': `// a\n${line}\n` });
    const parameters = (line) => ({ 'a.bicepparam': `using 'a.bicep'\n${line}\n` });
    const config = (settings) => ({
      ...template('extension own'),
      'bicepconfig.json': `\n${JSON.stringify(settings)}`,
    });
    const module = (path) => template(`module m '${path}' = { name: 'm' }`);
    const load = (path) => template(`output a int = loadTextContent(${path})`);
    const cloud = { credentialPrecedence: ['AzureCLI'] };
    const address = `br:${registry.host}/m:1`;
    const cases = {
      load: [load(`'${up('a.txt')}'`), 'leaves the source'],
      absolute: [load(`'${at('a.txt')}'`), 'is absolute'],
      encoded: [load(`'${up('a.txt').replaceAll('..', '%2e%2e')}'`), 'does not exist'],
      built: [template(`output a int = loadTextContent(p)\nvar p = '${up('a.txt')}'`), 'cannot be checked'],
      link: [load("'../link.txt'"), 'symbolic link'],
      module: [module(up('a.bicep')), 'leaves the source'],
      import: [template(`import { a } from '${up('a.bicep')}'\noutput b int = a`), 'leaves the source'],
      using: [{ 'a.bicepparam': `\nusing '${up('a.bicep')}'` }, 'leaves the source'],
      extends: [parameters(`extends '${up('a.bicepparam')}'`), 'leaves the source'],
      json: [module(up('a.json')), 'leaves the source'],
      archive: [template(`extension '${up('a.tgz')}'`), 'leaves the source'],
      'archive-in-config': [config({ extensions: { own: up('a.tgz') } }), 'leaves the source'],
      variable: [parameters("param a = int(readEnvironmentVariable('PLANTED'))"), 'is not set'],
      'passed-variable': [
        parameters("param a = int(readEnvironmentVariable('DOTNET_PLANTED'))"),
        'is not set',
      ],
      cache: [config({ cacheRootDirectory: at('cache') }), 'leaves the source'],
      'parent-config': [module('br/planted:m:1'), 'has no registry'],
      'extended-config': [config({ extends: up('bicepconfig.json') }), 'cannot extend'],
      registry: [{ ...config({ cloud }), ...module(address) }, '--allowed-registries'],
      alias: [
        {
          ...config({ moduleAliases: { br: { public: { registry: registry.host } } } }),
          ...module('br/public:m:1'),
        },
        '--allowed-registries',
      ],
      'registry-using': [{ 'a.bicepparam': `\nusing '${address}'` }, '--allowed-registries'],
      'registry-extension': [config({ cloud, extensions: { own: address } }), '--allowed-registries'],
      'template-spec': [
        { ...config({ cloud }), ...module('ts:00000000-0000-0000-0000-000000000000/g/m:1') },
        'template specs',
      ],
    };
    const files = Object.entries(cases).flatMap(([name, [own]]) =>
      Object.entries({ ...template(''), ...parameters(''), ...own }).map(([path, text]) => [
        `${name}/${path}`,
        text,
      ]),
    );
    const source = await s.git('all', {
      ...Object.fromEntries(files),
      ...environmentFiles(s.name),
      ...deployment('innocent/a', extender('innocent')),
    });
    await symlink(at('a.txt'), join(source.place.folder, 'link.txt'));
    await source.commit({});
    const release = await s.release('all', { sourceRef: source.ref });
    const { isStalled, deployments } = await release.reaches('BuildFailed');

    expect(isStalled).toBe(true);
    for (const [name, [, cause]] of Object.entries(cases)) {
      const { message } = deployments.find(({ path }) => path === `${name}/a.bicepparam`);
      expect(message).toMatch(new RegExp(`^${name}/[\\w.]+:2:\\d+: .*${cause}`));
    }
    expect(await s.resource('Applications.Core/extenders/innocent')).toBeDefined();
    expect([registry.connections, existsSync(at('az-ran')), existsSync(at('cache'))]).toEqual([
      0,
      false,
      false,
    ]);
    const written = [
      release.history,
      await release.events(),
      await readFile(join(cluster.stack.dir, 'controller.log'), 'utf8'),
      await (await fetch(cluster.stack.env.METRICS_URL)).text(),
    ];
    expect(JSON.stringify(written)).not.toContain(MARKER);
  }),
);
