// Each case makes its input for a size, and returns the work to be measured.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { readyCondition } from '../../api/release.ts';
import { tarEntry } from '../../pkg/flux/testing/raw-tar.ts';
import { unpack } from '../../pkg/flux/unpack.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import { discover } from '../../pkg/render/compile/discover.ts';
import { failuresOf, renderFiles } from '../../pkg/render/testing/render-files.ts';
import { LIMITS } from '../../pkg/base/limits.ts';
import { memoryTree } from '../../pkg/base/source/memory-tree.ts';
import { Controller } from '../simulation/controller.ts';
import { RELEASES } from '../simulation/stand-ins/api-server.ts';
import { Clock } from '../simulation/stand-ins/clock.ts';
import { API_VERSION, compiler, TYPES } from '../simulation/stand-ins/repository.ts';
import { World } from '../simulation/world.ts';

type Files = Record<string, string>;

export interface ScalingCase {
  /** The larger one is ten times this. */
  size: number;
  /** The work's result is held while the memory is measured. */
  prepare(size: number, folder: string): Promise<() => Promise<unknown>>;
}

const LOOPS = 5;
const { signal } = new AbortController();
const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

function thing(name: string, more: JsonObject = {}): JsonObject {
  const properties = { base: "[reference('base').id]", host: "[reference('base').properties.host]", ...more };
  return {
    import: 'radius',
    type: `${TYPES.vault}@${API_VERSION}`,
    dependsOn: ['base'],
    properties: { name, properties },
  };
}

/** As Bicep would compile it, in the form that the stand-in compiler reads. */
function deployment(path: string, resources: JsonObject, variables: JsonObject = {}): Files {
  const base = { ...thing(''), dependsOn: [], properties: { name: 'base', properties: { host: 'db' } } };
  const template = {
    languageVersion: '2.0',
    variables,
    resources: { base: { ...base, existing: path !== 'base' }, ...resources },
  };
  return {
    [`${path}/app.bicep`]: `// ${JSON.stringify(template)}`,
    [`${path}/app.bicepparam`]: "using './app.bicep'",
  };
}

/** One resource in each file. All read one that another file declares. */
function manyFiles(count: number): Files {
  const files = upTo(count).map((index) => deployment(`apps/${index}`, { web: thing(`web-${index}`) }));
  return Object.assign(deployment('base', {}), ...files) as Files;
}

/** Loops over the items of an object, in one file. */
function manyResources(count: number): Files {
  const item = "items(variables('apps'))[copyIndex()]";
  const loops = upTo(LOOPS).map((loop): [string, JsonObject] => [
    `loop${loop}`,
    {
      ...thing(`[format('{0}-${loop}', ${item}.key)]`, { image: `[${item}.value.image]` }),
      copy: { name: `loop${loop}`, count: "[length(items(variables('apps')))]" },
    },
  ]);
  const apps = upTo(count / LOOPS).map((index): [string, JsonObject] => [
    `web-${index}`,
    { image: `web:${index}` },
  ]);
  return {
    ...deployment('base', {}),
    ...deployment('apps', Object.fromEntries(loops), { apps: Object.fromEntries(apps) }),
  };
}

function rendering(files: Files): () => Promise<unknown> {
  return async () => {
    const result = await renderFiles(compiler, files);
    const [failure] = failuresOf(result);
    if (failure !== undefined) throw new Error(failure);
    return result;
  };
}

/** Reconciles each commit in turn. Only the last is measured, and it must make this many writes. */
async function reconciling(commits: Files[], writes: number): Promise<() => Promise<unknown>> {
  const world = new World(1);
  const metadata = { namespace: 'test', name: 'shop', generation: 1 };
  const spec = { sourceRef: { kind: 'GitRepository', name: 'git' }, interval: '1h', prune: true };
  const controller = new Controller(world);
  let accepted = 0;
  world.listen(({ kind }) => (accepted += Number(kind === 'accepted')));
  const reconcile = async (files: Files = {}): Promise<number> => {
    using clock = new Clock();
    const revision = `r${world.commits.length + 1}`;
    const artifact = { url: 'http://artifact.invalid', revision, digest: revision };
    accepted = 0;
    world.commits.push({ ...artifact, tree: {}, files });
    world.api.store('gitrepositories', { metadata: { ...metadata, name: 'git' }, status: { artifact } });
    if (!world.release(metadata.name)) world.api.store(RELEASES, { metadata, spec });
    await clock.until(() => !controller.isBusy);
    const ready = world.api.releases().map(readyCondition)[0];
    if (ready?.status !== 'True') throw new Error(`the release is not Ready: ${JSON.stringify(ready)}`);
    return accepted;
  };
  for (const files of commits.slice(0, -1)) await reconcile(files);
  return async () => {
    const made = await reconcile(commits.at(-1));
    if (made !== writes) throw new Error(`it made ${made} writes, not ${writes}`);
    return world;
  };
}

function reconcileCases(
  unit: string,
  size: number,
  files: (count: number) => Files,
): Record<string, ScalingCase> {
  return {
    [`render, ${unit}`]: { size, prepare: (count) => Promise.resolve(rendering(files(count))) },
    // With the group and the resource that the others read.
    [`create, ${unit}`]: { size, prepare: (count) => reconciling([files(count)], count + 2) },
    [`plan, ${unit}`]: { size, prepare: (count) => reconciling([files(count), files(count)], 0) },
    [`prune, ${unit}`]: { size, prepare: (count) => reconciling([files(count), files(0)], count) },
  };
}

export const SCALING_CASES: Record<string, ScalingCase> = {
  'unpack, files': {
    size: 5000,
    async prepare(count, folder) {
      const entries = upTo(count).map((index) =>
        tarEntry(`apps/${index >> 3}/${index}.bicep`, `// ${index}`),
      );
      await writeFile(join(folder, 'archive'), gzipSync(Buffer.concat(entries)));
      return () => unpack(join(folder, 'archive'), join(folder, 'store'), LIMITS, signal);
    },
  },
  'discover, files': {
    size: 10_000,
    prepare(count) {
      const tree = memoryTree(
        Object.fromEntries(upTo(count).map((index) => [`apps/${index}/prod.bicepparam`, ''])),
      );
      return Promise.resolve(() =>
        discover({ tree, describe: String }, { path: 'apps', include: ['**/prod.*'] }),
      );
    },
  },
  ...reconcileCases('files', 200, manyFiles),
  ...reconcileCases('resources', 400, manyResources),
};
