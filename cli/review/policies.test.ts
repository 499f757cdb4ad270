import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createScratch } from '../../pkg/base/scratch.ts';
import { forNamespace, readPolicyFiles } from './policies.ts';

const FILE = `apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusPolicy
metadata: { name: prod }
spec:
  validations:
    - expression: resource.name != 'x'
      action: Deny
  freezes:
    - { schedule: 0 17 * * FRI, duration: 63h, timeZone: Europe/Berlin }
    - { from: 2027-12-24T00:00:00Z, to: 2028-01-02T00:00:00Z }
`;

async function read(content) {
  await using scratch = await createScratch('policies');
  await writeFile(join(scratch.path, 'policy.yaml'), content);
  return await readPolicyFiles([join(scratch.path, 'policy.yaml')]);
}

test('a file may hold several policies among other objects, in UTF-16 with CRLF', async () => {
  const text = `\ufeff${FILE}---\nkind: Namespace\n---\n${FILE.replace('prod', 'dev')}`.replaceAll(
    '\n',
    '\r\n',
  );
  expect((await read(Buffer.from(text, 'utf16le'))).map(({ metadata }) => metadata.name)).toEqual([
    'prod',
    'dev',
  ]);
});

test.each([
  ["!= 'x'", '!=', '6:19: spec.validations[0].expression: '],
  ['Deny', 'Block', '7:15: spec.validations.0.action must be one of Deny, Warn'],
  ['action', 'actoin', '7:15: the RadiusPolicy has no field "actoin" here: did you mean "action"?'],
  ['Europe/Berlin', 'Berlin', '9:58: spec.freezes[0].timeZone: '],
  ['kind: RadiusPolicy', 'kind: RadiusPolicies', '2:7: this kind is not known'],
  [FILE, '# nothing', '1:1: there is no RadiusPolicy here'],
  [FILE, `${FILE}---\n${FILE}`, '13:7: the policy prod is declared at'],
])('mistake %# is refused at its line', async (right, wrong, message) => {
  await expect(read(FILE.replace(right, wrong))).rejects.toThrow(`policy.yaml:${message}`);
});

test('a policy applies unless the namespace is known not to have its labels', () => {
  const policies = [{ stage: 'prod' }, { 'kubernetes.io/metadata.name': 'shop' }].map(
    (matchLabels, name) => ({
      metadata: { name },
      spec: { namespaceSelector: { matchLabels } },
    }),
  );
  const applying = (...args) => forNamespace(policies, ...args).policies.map(({ metadata }) => metadata.name);
  expect([applying(undefined), applying('blog'), applying('blog', { stage: 'dev' })]).toEqual([
    [0, 1],
    [0],
    [],
  ]);
});
