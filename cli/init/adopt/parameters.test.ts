import { expect, test } from '@jest/globals';
import { parametersOf } from './parameters.ts';

test('tells which parameters are required and which are secure, however they are written', () => {
  const text = `
@description('''
param fake string
''')
@sys.secure()
// a comment
@minLength(1)
param password string
@secure() param token string
@description('@secure()')
param image string // = 'none'
param size 'S'
  | 'M' = 'S'
param tier 'a'
  | 'b'
type maybe = string?
param note maybe
param label string?
param settings {
  param: string?
  @secure()
  key: string
}
param ports int[] = [
  80
]
var other = { param: 1 }
`;
  const found = parametersOf(text);
  const named = (flag) => found.filter((each) => each[flag]).map(({ name }) => name);
  expect(found).toHaveLength(9);
  expect(named('isRequired')).toEqual(['password', 'token', 'image', 'tier', 'settings']);
  expect(named('isSecure')).toEqual(['password', 'token']);
  expect(found.find(({ name }) => name === 'tier').type).toBe("'a' | 'b'");
});
