import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createScratch } from '../../pkg/base/scratch.ts';
import { declaredSource, readProposal } from './proposal.ts';

const FILE = `apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: { name: app }
spec:
  url: oci://example.test/app
  ref: { tag: 1.0.0 }
---
apiVersion: radius.contrib.fluxcd.io/v1alpha1
kind: RadiusRelease
metadata: { name: shop, namespace: prod }
spec:
  sourceRef: { kind: GitRepository, name: params }
  interval: 10m
  prune: true
  retain:
`;

async function read(content, choice = {}) {
  await using scratch = await createScratch('proposal');
  const path = join(scratch.path, 'release.yaml');
  await writeFile(path, content);
  const proposal = await readProposal([path], { defaultNamespace: 'flux-system', ...choice });
  const source = declaredSource(proposal, { kind: 'OCIRepository', namespace: 'prod', name: 'app' });
  return { spec: proposal.release.spec, tag: source.ref.tag };
}

test.each([
  ['UTF-8', FILE],
  ['a mark and CRLF', `\ufeff${FILE.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff---\n${FILE}---\n`, 'utf16le')],
])('a file in %s gives the release and its source', async (_form, content) => {
  const spec = { sourceRef: { kind: 'GitRepository', name: 'params' }, interval: '10m', prune: true };
  expect(await read(content)).toEqual({ spec, tag: '1.0.0' });
});

test.each([
  ['retain:', 'retian: []', '15:11: a release has no field "retian" here: did you mean "retain"?'],
  ['  prune: true\n', '', '12:3: spec.prune is missing'],
  ['10m', '${interval}', '13:13: spec.interval holds a variable'],
  ['kind: GitRepository', 'kind: Git', '12:22: spec.sourceRef.kind must be one of'],
  ['1.0.0', '1.10', '6:15: spec.ref.tag must be text: put it in quotes'],
  ['tag:', 'tga:', '6:15: the OCIRepository has no field "tga"'],
  ['  prune', '\tprune', '14:1: this is not valid YAML'],
  ['kind: RadiusRelease', 'kind: Other', '1:1: there is no RadiusRelease here'],
])('%j written as %j is refused at its line', async (right, wrong, message) => {
  await expect(read(FILE.replace(right, wrong))).rejects.toThrow(`release.yaml:${message}`);
});

test('among several releases, one has to be chosen', async () => {
  const two = `${FILE}---${FILE.split('---')[1].replace('shop', 'blog').replace('10m', '5m')}`;
  await expect(read(two)).rejects.toThrow('several releases (prod/shop, prod/blog)');
  expect((await read(two, { name: 'blog' })).spec.interval).toBe('5m');
  await expect(read(FILE, { namespace: 'dev' })).rejects.toThrow('this declares prod/shop');
});
