import { expect, test } from '@jest/globals';
import {
  formatAddress,
  isAllowed,
  parseAddress,
  parseAllowList,
  PUBLIC_REGISTRIES,
  servedAt,
} from './address.ts';

const settings = {
  moduleAliases: {
    br: { own: { registry: 'R.test', modulePath: 'a/b' }, odd: { registry: 'a.test@b.test' } },
  },
};
const digest = `sha256:${'0'.repeat(64)}`;

test.each([
  ['br:R.test:443/a/b-c:v1.0', 'br:r.test/a/b-c:v1.0'],
  [`br:r.test:5000/a@${digest}`, `br:r.test:5000/a@${digest}`],
  ['br/public:avm/x:1', 'br:mcr.microsoft.com/bicep/avm/x:1'],
  ['br/own:c:1', 'br:r.test/a/b/c:1'],
])('%s is %s', (written, meant) => {
  expect(formatAddress(parseAddress(written, settings))).toBe(meant);
});

test.each([
  ...['br:r.test/a', 'br:r.test/A:1', 'br:r.test/a/../b:1', 'br:r.test/a/%2e%2e/b:1', 'br:r.test/a?b:1'],
  ...['br:a.test@b.test/c:1', 'br:a.test\\@b.test/c:1', 'br:r.test/a:1\n', 'br:r.test:99999/a:1'],
  ...['br/odd:a:1', 'br/constructor:a:1', 'br/own', `br:r.test/${'a-'.repeat(2000)}`],
])('an address that is none is refused (%#)', (written) => {
  expect(() => parseAddress(written, settings)).toThrow(/write br:|has no registry/);
});

test.each([
  [PUBLIC_REGISTRIES.join(), 'biceptypes.azurecr.io/radius', true],
  [PUBLIC_REGISTRIES.join(), 'ghcr.io/radius-project/recipes/redis', true],
  [PUBLIC_REGISTRIES.join(), 'ghcr.io/radius-project-2/a', false],
  [PUBLIC_REGISTRIES.join(), 'biceptypes.azurecr.io.test/radius', false],
  [PUBLIC_REGISTRIES.join(), 'biceptypes.azurecr.io:8443/radius', false],
  ['a.test, *.B.test', 'x.b.test/a', true],
  ['*.b.test', 'xb.test/a', false],
  ['*', 'any.test:1/a', true],
  ['', 'any.test/a', false],
])('the list %j and %s: %s', (list, address, expected) => {
  expect(isAllowed(parseAddress(`br:${address}:1`, {}), parseAllowList(list))).toBe(expected);
});

test('a list with a URL is refused', () => {
  expect(() => parseAllowList('a.test,https://b.test')).toThrow('"https://b.test" is not a registry');
});

test.each([
  ['br:docker.io/team/a:1', 'br:registry-1.docker.io/team/a:1'],
  ['br:index.docker.io/a:1', 'br:registry-1.docker.io/library/a:1'],
  ['br:r.test/a:1', 'br:r.test/a:1'],
])('%s is served at %s', (written, served) => {
  expect(formatAddress(servedAt(parseAddress(written, {})))).toBe(served);
});
