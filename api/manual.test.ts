import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { CredentialSpec, CredentialStatus } from './credential.ts';
import { RETRIED_REASONS, STALLED_REASONS } from './reasons.ts';
import { ReleaseSpec } from './release-spec.ts';
import { ReleaseStatus } from './release-status.ts';

const manual = readFileSync(new URL('../docs/radiusrelease.md', import.meta.url), 'utf8');

test('the reference page names every field and every reason', () => {
  const names = [
    ...Object.keys(ReleaseSpec.properties).map((field) => `.spec.${field}`),
    ...Object.keys(ReleaseStatus.properties).map((field) => `.status.${field}`),
    ...STALLED_REASONS,
    ...RETRIED_REASONS,
  ];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test("the credential's page names every field", () => {
  const page = readFileSync(new URL('../docs/radiuscredential.md', import.meta.url), 'utf8');
  const names = [
    ...Object.keys(CredentialSpec.properties).map((field) => `.spec.${field}`),
    ...Object.keys(CredentialStatus.properties).map((field) => `.status.${field}`),
  ];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
