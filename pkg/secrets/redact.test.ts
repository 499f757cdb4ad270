import { expect, test } from '@jest/globals';
import { mask, Secret } from '../arm/value.ts';
import { concealFields, redact, secretTexts } from './redact.ts';

test('every part of a secret is masked, as it is and as JSON quotes it', () => {
  const secrets = secretTexts({ plain: 'visible', db: new Secret({ password: 'a"b\\c$&\n', pin: 12345 }) });
  expect(redact('visible a"b\\c$& "a\\"b\\\\c$&\\n" 12345', secrets)).toBe(
    'visible (secure) "(secure)" (secure)',
  );
});

test('a secret that holds another is masked whole', () => {
  expect(redact('user:swordfish@host', ['swordfish', 'user:swordfish@host'])).toBe('(secure)');
});

test.each([
  ['in base64', btoa('Pa<ss> w&rd')],
  ['as Go escapes it', 'Pa\\u003css\\u003e w\\u0026rd'],
  ['in a URL', 'Pa%3Css%3E%20w%26rd'],
  ['in a query', 'Pa%3Css%3E+w%26rd'],
  ['in lower case', 'pa<ss> w&rd'],
])('a secret is masked %s', (_how, quoted) => {
  expect(redact(`refused [${quoted}]`, ['Pa<ss> w&rd'])).toBe('refused [(secure)]');
});

test('a long secret is masked where a message cuts or wraps it', () => {
  const secret = 'abcdefghijklmnopqrstuvwxyz0123456789';
  expect(redact('got abcdefghijklmnopq... and ghijklmnopqrstuv\n  wxyz0123456789', [secret])).toBe(
    'got (secure)... and (secure)\n  (secure)',
  );
});

test("a record's secure fields are marked, and the empty pointer marks all of it", () => {
  const record = { a: { 'b/c': 1, d: [2, 3] }, ab: 4 };
  expect(mask(concealFields(record, ['/a/b~1c', '/a/d/1']))).toEqual({
    a: { 'b/c': '(secure)', d: [2, '(secure)'] },
    ab: 4,
  });
  expect(mask(concealFields(record, ['']))).toBe('(secure)');
});
