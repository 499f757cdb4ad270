// kubectl is the oracle: with the same files, variables and flags, a server must see the same caller.
import { chmod, mkdir, readFile, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, expect, jest, test } from '@jest/globals';
import { Command } from 'commander';
import { stringify } from 'yaml';
import { addGlobalFlags, withCluster } from '../../../cli/cluster.ts';
import { createScratch } from '../../../pkg/base/scratch.ts';
import { shellWord } from '../../../pkg/base/shell.ts';
import { writeFiles } from '../../harness/files.ts';
import { runProgram } from '../../harness/program.ts';
import { startRecordingApiServer } from '../../harness/recording-api-server.ts';

const scratch = await createScratch('kubeconfig');
const at = (path) => join(scratch.path, path);
const server = await startRecordingApiServer(scratch.path);
const { ports } = server;
const [ca, cert, key] = await Promise.all(
  ['server.crt', 'client.crt', 'client.key'].map((file) => readFile(at(file), 'utf8')),
);
afterEach(() => void jest.restoreAllMocks());
afterAll(() => Promise.all([server, scratch].map((each) => each[Symbol.asyncDispose]())));

/** A kubeconfig whose cluster, user and context are all called `name`. Its server and token carry `mark`. */
function config(
  name,
  { mark = name, cluster = {}, user = { token: mark }, context = {}, current = name } = {},
) {
  const address = {
    server: `https://127.0.0.1:${ports.https}/${mark}`,
    'certificate-authority': '../server.crt',
  };
  return stringify({
    clusters: [{ name, cluster: { ...address, ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, ...context } }],
    'current-context': current,
  });
}

const V1 = 'client.authentication.k8s.io/v1';
const credential = (status) => JSON.stringify({ apiVersion: V1, kind: 'ExecCredential', status });
const exec = (more) => ({ apiVersion: V1, command: './plugin', interactiveMode: 'Never', ...more });
/** Its token is all that the plugin was told. */
const ECHO = `#!${process.execPath}
const sorted = (value) => value && typeof value === 'object' ? Object.entries(value).sort().map(([k, v]) => [k, sorted(v)]) : value;
const told = [sorted(JSON.parse(process.env.KUBERNETES_EXEC_INFO)), process.env.WORD, process.argv.slice(2)];
console.log(${JSON.stringify(credential({ token: 'TOKEN' }))}.replace('TOKEN', btoa(JSON.stringify(told))));`;
const printing = (status) => `#!/bin/sh\nprintf %s ${shellWord(credential(status))}`;

/** Writes the files, and returns an environment in which KUBECONFIG lists `a`, `b` and `c`. */
async function arrange(files, env = {}) {
  await rm(at('case'), { recursive: true, force: true });
  await mkdir(at('case'));
  await writeFiles(at('case'), files);
  if (files.plugin) await chmod(at('case/plugin'), 0o755);
  const proxies = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
  return {
    ...process.env,
    ...Object.fromEntries([...proxies, 'KUBERNETES_SERVICE_HOST'].map((name) => [name, ''])),
    // Without a server of its own, kubectl would try port 8080.
    KUBERNETES_MASTER: `http://127.0.0.1:${ports.http}/unconfigured`,
    HOME: at('case'),
    KUBECONFIG: ['a', '', 'b', 'c'].map((file) => file && at(`case/${file}`)).join(delimiter),
    ...env,
  };
}

/** One request with the plugin's flags and connection, in this process. Returns the context that commands would name. */
function request(env, flags = []) {
  jest.replaceProperty(process, 'env', env);
  const program = addGlobalFlags(new Command()).parse(flags, { from: 'user' });
  return withCluster(program, async ({ kube, context, signal }) => {
    await kube.request({ method: 'GET', path: '/apis', signal });
    return context;
  });
}

const kubectl = (env, flags = []) => runProgram('kubectl', [...flags, 'api-versions'], { env });

const behindProxy = (more) =>
  config('a', { cluster: { server: `https://kube.localhost:${ports.https}`, ...more } });
const noCa = { 'certificate-authority': undefined };
const two = { a: config('a'), b: config('b') };

test.each([
  ["the first file's current context wins", two],
  [
    'a file without a current context leaves it to the next',
    { a: config('a', { current: '' }), b: config('b'), c: config('c') },
  ],
  [
    'the first entry of a name wins whole',
    {
      a: config('x', { mark: 'a', user: { as: 'ann', token: 'a' } }),
      b: config('x', { mark: 'b', user: { token: 'b', as: 'bob', 'as-groups': ['g'] } }),
    },
  ],
  ['missing and empty files are passed over', { b: '', c: config('c') }],
  [
    'a context may use the entries of other files',
    { a: config('a', { context: { cluster: 'b', user: 'c' } }), b: config('b'), c: config('c') },
  ],
  [
    'an entry that is not used may be incomplete',
    { a: 'clusters: [{name: half, cluster: {}}]\nusers: null', b: config('b') },
  ],
  [
    'a file may be UTF-16 with Windows line ends',
    { a: Buffer.from(`\ufeff${config('a').replaceAll('\n', '\r\n')}`, 'utf16le') },
  ],
  ['--kubeconfig is not merged', two, ['--kubeconfig', at('case/b')]],
  ['--context', two, ['--context', 'b']],
  ['--cluster', two, ['--cluster', 'b']],
  ['--user', two, ['--user', 'b']],
  ['--token', two, ['--token', 'flag']],
  [
    '--server with no kubeconfig',
    {},
    ['--server', `https://127.0.0.1:${ports.https}/flag`, '--insecure-skip-tls-verify', '--token', 't'],
  ],
  [
    'flags for certificates',
    { a: config('a', { cluster: { ...noCa, 'certificate-authority-data': btoa(cert) } }) },
    [
      '--certificate-authority',
      at('server.crt'),
      '--client-certificate',
      at('client.crt'),
      '--client-key',
      at('client.key'),
      '--tls-server-name',
      'kube.localhost',
    ],
  ],
  ['--as with groups', two, ['--as', 'zoë', '--as-group', 'a', '--as-group', 'b,c', '--as-uid', '7']],
  [
    "the user's own impersonation",
    {
      a: config('a', {
        user: {
          token: 't',
          as: 'ann',
          'as-uid': '7',
          'as-groups': ['a', 'b'],
          'as-user-extra': { 'a.example/scope': ['read', 'write'] },
        },
      }),
    },
  ],
  ['tokenFile', { a: config('a', { user: { tokenFile: 'token' } }), token: 'filed\n' }],
  [
    'tokenFile beside token',
    { a: config('a', { user: { tokenFile: 'token', token: 'inline' } }), token: 'filed' },
  ],
  [
    'a client certificate',
    { a: config('a', { user: { 'client-certificate': '../client.crt', 'client-key-data': btoa(key) } }) },
  ],
  ['a password', { a: config('a', { user: { username: 'ann', password: 'se:same' } }) }],
  [
    'plain HTTP gets no credential',
    { a: config('a', { cluster: { ...noCa, server: `http://127.0.0.1:${ports.http}` } }) },
    ['--as', 'ann'],
  ],
  [
    'an exec plugin',
    {
      a: config('a', { user: { exec: exec({ args: ['a b'], env: [{ name: 'WORD', value: 'w' }] }) } }),
      plugin: ECHO,
    },
  ],
  [
    'an exec plugin that asks about the cluster',
    {
      a: config('a', {
        cluster: {
          extensions: [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'x' } }],
        },
        user: { exec: exec({ provideClusterInfo: true }) },
      }),
      plugin: ECHO,
    },
  ],
  [
    'an exec plugin with a certificate',
    {
      a: config('a', { user: { exec: exec() } }),
      plugin: printing({ clientCertificateData: cert, clientKeyData: key }),
    },
  ],
  ['--token spares the exec plugin', { a: config('a', { user: { exec: exec() } }) }, ['--token', 'flag']],
  ['HTTPS_PROXY', { a: behindProxy() }, [], { HTTPS_PROXY: `ann:se%40same@127.0.0.1:${ports.proxy}` }],
  ['a SOCKS proxy', { a: behindProxy() }, [], { https_proxy: `socks5://127.0.0.1:${ports.socks}` }],
  [
    'proxy-url beats the variables',
    { a: behindProxy({ 'proxy-url': `http://127.0.0.1:${ports.proxy}` }) },
    [],
    { HTTPS_PROXY: `socks5://127.0.0.1:${ports.socks}`, NO_PROXY: '*' },
  ],
  ['loopback is not proxied', two, [], { HTTPS_PROXY: `http://127.0.0.1:${ports.proxy}` }],
])('%s', async (_name, files, ...[flags, variables]) => {
  const env = await arrange(files, variables);
  const theirs = await server.callDuring(() => kubectl(env, flags));
  expect(theirs).toBeDefined();
  expect(await server.callDuring(() => request(env, flags))).toEqual(theirs);
});

test.each([
  ['has no context "typo"', two, ['--context', 'typo']],
  ['has no cluster "typo"', two, ['--cluster', 'typo']],
  ['has no user "typo"', two, ['--user', 'typo']],
  ['cannot be read (ENOENT)', two, ['--kubeconfig', at('case/gone')]],
  ['case/b is not YAML at line 2', { a: config('a'), b: 'kind: Config\ntoken: marker: [' }, []],
  ['has two users named "x"', { a: config('a'), b: 'users: [{name: x}, {name: x}]' }, []],
  ['without a user: add --as', two, ['--as-group', 'g']],
  ['the tokenFile', { a: config('a', { user: { tokenFile: 'gone' } }) }, []],
  ['self-signed certificate', { a: config('a', { cluster: noCa }) }, []],
  [
    'cannot be run (ENOENT): ask Ann',
    { a: config('a', { user: { exec: exec({ installHint: 'ask Ann' }) } }) },
    [],
  ],
  [
    'failed with exit code 3',
    { a: config('a', { user: { exec: exec() } }), plugin: '#!/bin/sh\nexit 3' },
    [],
  ],
  [
    'printed no ExecCredential',
    { a: config('a', { user: { exec: exec() } }), plugin: '#!/bin/sh\necho marker' },
    [],
  ],
])('neither calls the server, and the plugin says "%s"', async (problem, files, flags) => {
  const env = await arrange(files);
  expect(await server.callDuring(() => kubectl(env, flags))).toBeUndefined();
  const { message } = await request(env, flags).catch((error) => error);
  expect(message).toContain(problem);
  expect(message).not.toContain('marker');
});

test('commands name the context, or the server if a flag has chosen another', async () => {
  const env = await arrange(two);
  expect([await request(env), await request(env, ['--cluster', 'b'])]).toEqual([
    'a',
    `https://127.0.0.1:${ports.https}`,
  ]);
});

const CLI = [process.execPath, join(import.meta.dirname, '../../../cli/main.ts'), 'get'];

test('an exec plugin prompts on the terminal, once', async () => {
  const answer = shellWord(credential({ token: 'CODE' }));
  const plugin = `#!/bin/sh\necho Code? >&2\nread code\necho ${answer} | sed s/CODE/$code/`;
  const env = await arrange({
    a: config('a', { user: { exec: exec({ interactiveMode: 'Always' }) } }),
    plugin,
  });
  for (const command of [['kubectl', 'api-versions'], CLI]) {
    const call = await server.callDuring(async () => {
      const line = command.map(shellWord).join(' ');
      const { stdout } = await runProgram('script', ['-qc', line, '/dev/null'], { env, input: '1234\n' });
      expect(stdout.match(/Code\?/g)).toHaveLength(1);
    });
    expect(call.headers).toEqual({ authorization: ['Bearer 1234'] });
  }
});

test("the system's authorities count, and --verbose shows each request", async () => {
  const env = await arrange({ a: config('a', { cluster: noCa }), ca }, { SSL_CERT_FILE: at('case/ca') });
  const theirs = await server.callDuring(() => kubectl(env));
  const ours = await server.callDuring(async () => {
    const { stderr } = await runProgram(CLI[0], [...CLI.slice(1), '--verbose'], { env });
    expect(stderr).toMatch(/^► GET https:\/\/127\.0\.0\.1:\d+\/a\/apis\/\S+: 200$/m);
  });
  expect([ours, ours.cluster]).toEqual([theirs, '/a']);
});
