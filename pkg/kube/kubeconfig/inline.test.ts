import { expect, test } from '@jest/globals';
import { inlineKubeconfig } from './inline.ts';

const kubeconfig = (cluster = {}, user = {}) =>
  JSON.stringify({
    clusters: [{ name: 'a', cluster: { server: 'https://example.test:443/k8s/', ...cluster } }],
    users: [
      { name: 'other', user: { exec: {} } },
      { name: 'a', user: { token: 'marker\n', ...user } },
    ],
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
  });

test('only the known settings of the one context are kept', () => {
  const { inline, ...rest } = inlineKubeconfig(kubeconfig({ extensions: [] }, { as: 'admin' }), {});
  expect(inline.user).toEqual({ token: 'marker' });
  expect(rest).toEqual({ server: 'https://example.test/k8s', secrets: ['marker'] });
});

test.each([
  [kubeconfig({ 'certificate-authority': 'ca.crt' }), 'names a file in certificate-authority'],
  [kubeconfig({}, { 'client-key': 'key' }), 'names a file in client-key'],
  [kubeconfig({}, { 'token-file': 'token' }), 'names a file in token-file'],
  [kubeconfig({}, { 'auth-provider': { name: 'oidc' } }), 'uses auth-provider'],
  [kubeconfig({ server: 'unix:marker' }), 'has no server'],
  ['token: marker: [', 'is not YAML'],
  ['marker', 'has no current context'],
])('%#: whatever the flags, it is refused without being quoted', (text, problem) => {
  const read = () => inlineKubeconfig(text, { insecureKubeconfigExec: true, insecureKubeconfigTls: true });
  expect(read).toThrow(problem);
  expect(read).not.toThrow('marker');
});

test.each([
  [kubeconfig({}, { exec: { command: 'aws' } }), 'insecureKubeconfigExec', '"command":"aws"'],
  [
    kubeconfig({ 'insecure-skip-tls-verify': true }),
    'insecureKubeconfigTls',
    '"insecure-skip-tls-verify":true',
  ],
  [kubeconfig({ server: 'http://example.test' }), 'insecureKubeconfigTls', 'http://example.test'],
])('%#: what is insecure needs its flag', (text, flag, kept) => {
  expect(() => inlineKubeconfig(text, {})).toThrow('--insecure-kubeconfig-');
  expect(JSON.stringify(inlineKubeconfig(text, { [flag]: true }).inline)).toContain(kept);
});
