import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loopbackKeyPair } from '../../../pkg/bicep/registry/testing/test-registry.ts';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { environmentFiles, extender } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { writeFiles } from '../../harness/files.ts';
import { outputOf } from '../../harness/program.ts';
import { startProxy } from '../../harness/proxy.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();

const PASSWORD = 'registry-password';
const LOGIN = btoa(`team:${PASSWORD}`);

const moduleSaying = (note) =>
  `extension radius\nparam environment string\nparam name string\n${extender('note', `note: '${note}'`).replace("'note'", 'name')}`;

test(
  'a private registry serves a module, a template and an extension, to the release that has its password',
  inScenario(async (s) => {
    await using scratch = await createScratch('registries');
    const at = (name) => join(scratch.path, name);
    const tls = await loopbackKeyPair();
    const upstream = `http://${cluster.stack.env.REGISTRY}`;
    let isOut = false;
    await using back = await startProxy(upstream, { tls });
    await using front = await startProxy(upstream, {
      tls,
      handle({ url, headers: { authorization, host } }, response, forward) {
        const challenge = { 'www-authenticate': `Bearer realm="https://${host}/token",service="front"` };
        if (isOut) response.writeHead(503).end();
        else if (url.startsWith('/token'))
          response.end(JSON.stringify({ token: authorization === `Basic ${LOGIN}` ? 'team' : 'guest' }));
        else if (authorization === 'Bearer team') forward();
        else response.writeHead(401, challenge).end();
      },
    });
    const { host } = new URL(front.url);
    const env = { SSL_CERT_FILE: at('ca.pem'), NO_PROXY: '127.0.0.1' };
    const dockerConfig = JSON.stringify({ auths: { [host]: { auth: LOGIN } } });
    await writeFiles(scratch.path, {
      'ca.pem': tls.cert,
      'docker.json': dockerConfig,
      'radius.tgz': await readFile(cluster.stack.env.FLUX_RADIUS_TYPES),
      'bicepconfig.json': JSON.stringify({
        experimentalFeaturesEnabled: { extensibility: true, extensionRegistry: true },
        extensions: { radius: './radius.tgz' },
        cloud: { credentialPrecedence: ['Environment'] },
      }),
    });
    const options = {
      cwd: scratch.path,
      env: { ...env, HOME: scratch.path, ALL_PROXY: 'http://127.0.0.1:0' },
    };
    const publish = (command, file, name) =>
      outputOf(
        'bicep',
        [command, file, '--force', '--target', `br:${new URL(back.url).host}/${s.name}/${name}`],
        options,
      );
    const publishModule = async (note) => {
      await writeFiles(scratch.path, { 'note.bicep': moduleSaying(note) });
      await publish('publish', 'note.bicep', 'note:latest');
    };
    await outputOf('tar', ['-xzf', 'radius.tgz'], options);
    await outputOf('tar', ['-xzf', 'types.tgz'], options);
    await Promise.all([publishModule('one'), publish('publish-extension', 'index.json', 'types:1')]);

    const allowed = `--allowed-registries=${host}/${s.name}`;
    await using _controller = await cluster.restartController(allowed, env);
    const source = await s.git('all', {
      ...environmentFiles(s.name),
      'apps/bicepconfig.json': JSON.stringify({
        extensions: { own: `br:${host}/${s.name}/types:1` },
        moduleAliases: { br: { team: { registry: host, modulePath: s.name } } },
      }),
      'apps/module.bicep': `param environment string\nmodule m 'br/team:note:latest' = { name: 'm', params: { environment: environment, name: 'module' } }`,
      'apps/module.bicepparam': "using 'module.bicep'",
      'apps/template.bicepparam': `using 'br:${host}/${s.name}/note:latest'\nparam name = 'template'`,
      'apps/typed.bicep': `extension own\nparam environment string\n${extender('typed', "note: 'own'")}`,
      'apps/typed.bicepparam': "using 'typed.bicep'",
    });
    const notes = () =>
      Promise.all(
        ['module', 'template', 'typed'].map(
          async (name) => (await s.resource(`Applications.Core/extenders/${name}`))?.properties.note,
        ),
      );
    const release = await s.release('team', { sourceRef: source.ref, registrySecretRef: { name: 'login' } });
    await release.reaches('DependencyNotReady');
    await s.setData('Secret', 'login', { '.dockerconfigjson': dockerConfig });
    await release.ready();
    expect(await notes()).toEqual(['one', 'one', 'own']);

    // The same files, whose modules and compiled forms are now cached.
    const stranger = await s.release('stranger', {
      sourceRef: source.ref,
      path: 'apps',
      group: `${s.name}-2`,
    });
    const refused = await stranger.reaches('RegistryUnavailable');
    expect(refused.isStalled).toBe(false);
    expect(refused.deployments.map(({ message }) => message)).toEqual(
      Array(3).fill(expect.stringMatching(/^apps\/[\w.]+:\d+:\d+: br:\S+ was denied .* registrySecretRef/)),
    );
    await stranger.delete();

    const cli = new TestCli(s);
    const { folder } = source.place;
    await publishModule('two');
    const [diff, build] = await Promise.all([
      cli.run(`diff team --path ${folder} ${allowed}`, { env }),
      cli.ok(`build ${folder} ${allowed} --registry-config ${at('docker.json')}`, { env }),
    ]);
    expect(diff).toMatchObject({ code: 1, stdout: expect.stringMatching(/note.*one.*two/s) });
    expect(build.stdout.match(/note: two/g)).toHaveLength(2);
    await release.request();
    expect(await release.ready()).toMatchObject({ history: [{ version: 2 }, { version: 1 }] });
    expect(await notes()).toEqual(['two', 'two', 'own']);

    isOut = true;
    await release.request();
    expect(JSON.stringify((await release.ready()).deployments)).toContain('the copy from before was used');
    await release.patch({ spec: { rollbackTo: 1 } });
    await release.ready();
    expect(await notes()).toEqual(['one', 'one', 'own']);

    const log = await readFile(join(cluster.stack.dir, 'controller.log'), 'utf8');
    const written = JSON.stringify([release.history, await release.events(), log, diff, build]);
    for (const secret of [PASSWORD, LOGIN]) expect(written).not.toContain(secret);
  }),
);
