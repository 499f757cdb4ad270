import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { mask, Secret } from '../arm/value.ts';
import { propertyRuns } from '../base/testing/property.ts';
import { concealFields, redact, redactor, secretTexts } from './redact.ts';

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

test('a redactor reads its secrets once, however many messages it masks', () => {
  let reads = 0;
  const secrets = {
    *[Symbol.iterator]() {
      reads++;
      yield 'swordfish';
    },
  };
  expect(['a swordfish', 'no fish', 'SWORDFISH!'].map(redactor(secrets))).toEqual([
    'a (secure)',
    'no fish',
    '(secure)!',
  ]);
  expect(reads).toBe(1);
});

test('a very long secret is masked whole, and the end of one secret does not join the start of the next', () => {
  const long = Array.from({ length: 5000 }, (_, index) => `k${index}`).join('');
  expect(redact(`<${long}>`, [long])).toBe('<(secure)>');
  expect(redact('ghijklmnopqr', ['abcdefghijkl', 'mnopqrstuvwx'])).toBe('ghijklmnopqr');
});

test('exactly what a plain search finds of the secrets is masked', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('0', '1'), minLength, maxLength, size: 'max' });
  fc.assert(
    fc.property(fc.array(text(4, 60), { maxLength: 6 }), text(0, 200), (secrets, noise) => {
      const message = `${noise} ${secrets[0]?.slice(2) ?? ''}`;
      const signs = [...message];
      for (const secret of secrets) {
        const length = Math.min(secret.length, 12);
        for (let at = 0; at + length <= message.length; at++)
          if (secret.includes(message.slice(at, at + length))) signs.fill('#', at, at + length);
      }
      expect(redactor(secrets)(message)).toBe(signs.join('').replace(/#+/g, '(secure)'));
    }),
    propertyRuns(1, 300),
  );
});
