import { expect, test } from '@jest/globals';
import { proxyFor } from './proxy.ts';

test.each([
  ['https://a.example', { HTTPS_PROXY: 'http://upper', https_proxy: 'http://lower' }, 'http://upper'],
  ['https://a.example', { HTTPS_PROXY: '', https_proxy: 'proxy:3128' }, 'http://proxy:3128'],
  ['https://a.example', { HTTP_PROXY: 'http://plain' }, undefined],
  ['http://a.example', { HTTP_PROXY: 'http://plain', HTTPS_PROXY: 'http://secure' }, 'http://plain'],
])('%s with %j goes through %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});

test.each([
  ['localhost:6443', '', true],
  ['127.0.0.2', '', true],
  ['[::1]', '', true],
  ['a.example', '', false],
  ['a.example', '*', true],
  ['a.example', 'other, A.Example ', true],
  ['a.b.example', 'b.example', true],
  ['ab.example', 'b.example', false],
  ['a.b.example', '*.b.example', true],
  ['b.example', '.b.example', false],
  ['a.example', 'a.example:443', true],
  ['a.example:6443', 'a.example:443', false],
  ['192.0.2.7:6443', '192.0.2.0/24', true],
  ['192.0.2.7', '198.51.100.0/24,2001:db8::/32,2.7', false],
  ['192.0.2.7:6443', '192.0.2.7:6443', true],
  ['[2001:db8::1]', '2001:db8:0::1', true],
  ['[2001:db8::1]:6443', '[2001:db8::1]:6443', true],
])('%s with NO_PROXY=%s is direct: %s', (host, NO_PROXY, isDirect) => {
  const proxy = proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'http://proxy', NO_PROXY });
  expect(proxy === undefined).toBe(isDirect);
});
