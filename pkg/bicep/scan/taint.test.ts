// The toolchain's Bicep does not know `base`, so these stop short of a compile.
import { expect, test } from '@jest/globals';
import { memoryFile } from '../../base/source/memory-tree.ts';
import { memorySource } from '../testing/test-compiler.ts';
import { declarationsOf } from './declarations.ts';
import { DocumentReader } from './document.ts';
import { secretNames, secretValues } from './taint.ts';

async function isSecret(expression, base, secrets) {
  const files = {
    'a.bicepparam': `using 'a.bicep'\nextends 'base.bicepparam'\nparam own = ${expression}`,
    'base.bicepparam': `using none\nparam region = 'eu'\nparam password = ${base}`,
  };
  const read = ([path, text]) =>
    new DocumentReader().read({ source: memorySource({}), path }, memoryFile(text));
  const declarations = declarationsOf(await Promise.all(Object.entries(files).map(read)));
  return [secretValues, secretNames].map((find) => find(declarations, secrets).has('own'));
}

test.each([
  ['base.password', true],
  ['base.?password', true],
  ["int(base['password'])", true],
  ["base['pass${'word'}']", true],
  ['{ ...base, debug: true }', true],
  ['{ a: true ?\n  password : 1 }', true],
  ['{ a: true ? password : 1 }', true],
  ['base.region', false],
  ["base['region']", false],
  ['{\n  a: 1\n  password: 2\n}', false],
])('that %j is secret is %s', async (expression, expected) => {
  const secure = { variables: new Set(), parameters: new Map([['password', new Set()]]) };
  const fromSecret = { variables: new Set(['S']), parameters: new Map() };
  expect(await isSecret(expression, "'hunter2'", secure)).toEqual([expected, expected]);
  expect(await isSecret(expression, "readEnvironmentVariable('S')", fromSecret)).toEqual([
    expected,
    expected,
  ]);
});
