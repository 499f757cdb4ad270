import { expect, test } from '@jest/globals';
import { Secret } from '../arm/value.ts';
import { redact, secretTexts } from './redact.ts';

test('every part of a secret is masked, as it is and as JSON quotes it', () => {
  const secrets = secretTexts({ plain: 'visible', db: new Secret({ password: 'a"b\\c$&\n', pin: 12345 }) });
  expect(redact('visible a"b\\c$& "a\\"b\\\\c$&\\n" 12345', secrets)).toBe(
    'visible (secure) "(secure)" (secure)',
  );
});

test('a secret that holds another is masked whole', () => {
  expect(redact('user:swordfish@host', ['swordfish', 'user:swordfish@host'])).toBe('(secure)');
});
