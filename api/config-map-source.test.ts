import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { ArtifactCache } from '../pkg/flux/artifact-cache.ts';
import { pack } from '../pkg/flux/pack.ts';
import { LIMITS } from '../pkg/base/limits.ts';
import {
  artifactOf,
  BundleAnnotation,
  downloadableArtifact,
  isRolloutReport,
  type SourceConfigMap,
} from './config-map-source.ts';

const root = mkdtempSync(join(tmpdir(), 'config-map-source-'));
afterAll(() => rmSync(root, { recursive: true }));
const { signal } = new AbortController();
const metadata = { name: 'shop' };

async function read(configMap: SourceConfigMap, limits = LIMITS) {
  const folder = mkdtempSync(join(root, 'cache-'));
  const cache = new ArtifactCache({ folder, maxBytes: 1e6, maxFiles: 100, limits, signal });
  using lease = await cache.open('default', await downloadableArtifact(configMap), signal);
  const files: Record<string, string | undefined> = {};
  for (const path of await lease.tree.list(''))
    files[path] = (await (await lease.tree.file(path))?.read())?.toString('latin1');
  return files;
}

async function archived(files: Record<string, string>) {
  const archive = await pack(new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
  return { metadata, binaryData: { 'artifact.tar.gz': archive.toString('base64') } };
}

test('each key is a file, text or binary', async () => {
  const files = await read({
    metadata,
    data: { 'a.bicep': 'a', empty: '' },
    binaryData: { 'b.bin': '/wA=' },
  });
  expect(files).toEqual({ 'a.bicep': 'a', empty: '', 'b.bin': '\xff\0' });
  expect(await read({ metadata })).toEqual({});
});

test('artifact.tar.gz is a whole tree, and must be alone', async () => {
  const configMap = await archived({ 'apps/a.bicep': 'a', [`${'deep/'.repeat(60)}é.txt`]: 'b' });
  expect(await read(configMap)).toEqual({ 'apps/a.bicep': 'a', [`${'deep/'.repeat(60)}é.txt`]: 'b' });
  await expect(read({ ...configMap, data: { 'b.bicep': '' } })).rejects.toThrow('other keys beside');
  await expect(read({ metadata, data: { 'artifact.tar.gz': 'text' } })).rejects.toThrow('as a .tar.gz');
});

const indexed = (index: unknown, data = {}) => ({
  metadata,
  data: { 'flux-radius.bundle.json': JSON.stringify(index), ...data },
});

test("a bundle's index gives the paths, and a key that it does not name counts for nothing", async () => {
  const plain = indexed({ version: 1, paths: { a: 'apps/a.bicep' } }, { a: 'a' });
  const { binaryData } = await archived({ 'b.bicep': 'b' });
  expect(await read({ ...plain, binaryData })).toEqual({ 'apps/a.bicep': 'a' });
  expect(artifactOf({ ...plain, binaryData }).digest).toBe(artifactOf(plain).digest);
  const moved = indexed({ version: 1, paths: { a: 'b.bicep' } }, { a: 'a' });
  expect(artifactOf(moved).digest).not.toBe(artifactOf(plain).digest);
  const packed = { ...indexed({ version: 1, archive: 'artifact.tar.gz' }, { a: 'a' }), binaryData };
  expect(await read(packed)).toEqual({ 'b.bicep': 'b' });
});

test.each([
  [null, 'not the index of a bundle'],
  [{ version: 1, paths: ['a'] }, 'not the index of a bundle'],
  [{ version: 2 }, 'upgrade the controller'],
  [{ version: 1, paths: { c: 'c' } }, 'the key "c", which the ConfigMap lacks'],
  [{ version: 1, archive: 'c' }, 'the key "c", which the ConfigMap lacks'],
  [{ version: 1, paths: { a: '../a' } }, 'no path inside'],
  [{ version: 1, paths: { a: '/a' } }, 'no path inside'],
  [{ version: 1, paths: { a: 1 } }, 'no path inside'],
  [{ version: 1, paths: { a: 'a', b: 'a' } }, 'twice'],
])('the index %j is refused', async (index, message) => {
  const configMap = indexed(index, { a: 'a', b: 'b' });
  expect(artifactOf(configMap).digest).toMatch(/^sha256:/);
  await expect(read(configMap)).rejects.toMatchObject({
    reason: 'ArtifactFailed',
    message: expect.stringContaining(message),
  });
});

test.each([
  ['artifactBytes', 20],
  ['unpackedBytes', 100],
  ['artifactFiles', 1],
  ['fileBytes', 2],
])('both forms are held to the limit %s', async (limit, value) => {
  const data = { a: 'aaa', b: 'bbb' };
  for (const configMap of [{ metadata, data }, await archived(data)])
    await expect(read(configMap, { ...LIMITS, [limit]: value })).rejects.toMatchObject({
      reason: 'LimitExceeded',
    });
});

test('sha256sum gives the digest, which is the revision unless one is stamped', () => {
  const cwd = mkdtempSync(join(root, 'files-'));
  const data = { 'b.bicep': 'é', 'B.json': '{}', 'a.bicepparam': '' };
  for (const [name, text] of Object.entries(data)) writeFileSync(join(cwd, name), text);
  const env = { ...process.env, LC_ALL: 'C' };
  const sum = execFileSync('sh', ['-c', 'sha256sum * | sha256sum'], { cwd, env, encoding: 'utf8' });
  const digest = `sha256:${sum.slice(0, 64)}`;
  expect(artifactOf({ metadata, data })).toMatchObject({ digest, revision: digest });
  const annotations = { [BundleAnnotation.revision]: 'v1' };
  expect(artifactOf({ metadata: { ...metadata, annotations }, data })).toMatchObject({
    digest,
    revision: 'v1',
  });
});

test('the time of the artifact is that of the last write of its content', () => {
  const managedFields = [
    { time: '2026-01-02T00:00:00Z', fieldsV1: { 'f:binaryData': {} } },
    { time: '2026-01-03T00:00:00Z', fieldsV1: { 'f:metadata': {} } },
  ];
  expect(artifactOf({ metadata: { ...metadata, managedFields } }).lastUpdateTime).toBe(
    '2026-01-02T00:00:00Z',
  );
});

test("only the controller's own note is no reason to run a release", () => {
  const at = (digest: string, rollout: string) => ({
    metadata: {
      ...metadata,
      annotations: { [BundleAnnotation.digest]: digest, [BundleAnnotation.rollout]: rollout },
    },
  });
  expect(isRolloutReport(at('1', 'a'), at('1', 'b'))).toBe(true);
  expect(isRolloutReport(at('1', 'a'), at('1', 'a'))).toBe(false);
  expect(isRolloutReport(at('1', 'a'), at('2', 'b'))).toBe(false);
  expect(isRolloutReport(at('1', 'a'), undefined)).toBe(false);
  expect(isRolloutReport(undefined, at('1', 'a'))).toBe(false);
});
