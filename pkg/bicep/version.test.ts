import { expect, test } from '@jest/globals';
import { SUPPORTED_BICEP, versionHint } from './version.ts';

test.each([
  ['0.9.1', 'BCP057', true],
  ['0.47.9', 'BCP018', true],
  ['0.9.1', 'BCP033', false],
  [SUPPORTED_BICEP, 'BCP057', false],
  ['0.100.0', 'BCP057', false],
])('that Bicep %s is named beside %s is %s', (version, code, isNamed) => {
  expect(versionHint([{ code }], version)).toEqual(
    isNamed ? [expect.stringContaining(`Bicep ${version}:`)] : [],
  );
});
