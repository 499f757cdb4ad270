import { expect, test } from '@jest/globals';
import type { RadiusRelease } from '../api/release.ts';
import { memoryTree } from '../pkg/base/source/memory-tree.ts';
import { mayExist } from './bundled-files.ts';

const tree = memoryTree({ 'prod/there.bicepparam': '' });
const release = (kind: string, spec: object) => ({ spec: { sourceRef: { kind }, ...spec } }) as RadiusRelease;

test.each<[string, object, boolean]>([
  ['prod/there.bicepparam', { path: './prod' }, true],
  ['prod/gone.bicepparam', { path: './prod' }, false],
  ['prod/gone.bicepparam', { path: './prod/' }, false],
  ['prod/gone.bicepparam', { path: './' }, false],
  ['prod/gone.bicepparam', {}, false],
  ['caf\u0065\u0301/gone.bicepparam', { path: './caf\u00e9' }, false],
  ['prod/gone.bicepparam', { path: './pro' }, true],
  ['prod/gone.bicepparam', { path: './dev' }, true],
  ['prod/gone.bicepparam', { path: './prod/there.bicepparam' }, true],
  ['prod/gone.bicepparam', { path: './prod', exclude: ['gone.*'] }, true],
  ['prod/gone.bicepparam', { path: './prod', include: ['there.*'] }, true],
  ['prod/gone.bicep', { path: './prod' }, true],
  ['types/gone.yaml', { path: './prod' }, false],
])('with a bundle, %s under %j may exist: %s', async (path, spec, expected) => {
  expect(await mayExist(path, release('ConfigMap', spec), tree)).toBe(expected);
});

test("a source of Flux's has the whole repository, so what it lacks is deleted", async () => {
  expect(await mayExist('dev/gone.bicepparam', release('GitRepository', { path: './prod' }), tree)).toBe(
    false,
  );
});
