// Turns the inputs of a rendering into a snapshot, and a snapshot back into inputs.
import { describer, type Inputs, type OpenSource } from '../../../release/render.ts';
import { type Snapshot, SNAPSHOT_FORMAT } from '../../../release/history/snapshot.ts';
import type { ReleaseSpec } from '../../../api/release-spec.ts';
import { type Json, parseJson, stringifyJson } from '../../../pkg/base/json/json.ts';
import { keyedDigest } from '../../../pkg/deploy/inventory/digest.ts';
import { memoryFile, memoryTree } from '../../../pkg/base/source/memory-tree.ts';
import { recordingTree } from '../../../pkg/base/source/recording-tree.ts';
import { joinPath, type SourceFile } from '../../../pkg/base/source/tree.ts';

/** The fields that decide what is rendered. The others, such as `interval`, always come from the present spec. */
const RENDERED_FIELDS: (keyof ReleaseSpec)[] = [
  'sourceRef',
  'path',
  'include',
  'exclude',
  'templateSources',
  'environment',
  'application',
  'parameters',
  'parametersFrom',
  'env',
  'envFrom',
  'resourceTypes',
];

/** Inputs that note which files are read through them. */
export class Recorder {
  readonly inputs: Inputs;
  readonly #reached: Map<string, SourceFile>[];
  readonly #modules: Map<string, SourceFile>;
  #files: [string, SourceFile][][] = [];

  constructor(inputs: Inputs) {
    const trees = inputs.sources.map(({ source }) => recordingTree(source.tree));
    this.#reached = trees.map(({ reached }) => reached);
    const sources = inputs.sources.map((each, index) => ({
      ...each,
      source: { ...each.source, tree: trees[index] ?? each.source.tree },
    }));
    this.#modules = new Map(inputs.modules);
    this.inputs = { ...inputs, sources, modules: this.#modules };
  }

  /** Call it right after the rendering. Returns a digest that is equal for equal files and values. */
  finish(key: Buffer): string {
    this.#files = this.#reached.map(sorted);
    return versionDigest(key, this.#files, this.#spec, this.inputs.configMaps, sorted(this.#modules));
  }

  async snapshot(version: number): Promise<Snapshot> {
    const sources = this.inputs.sources.map(async ({ source, artifact, ...name }, index) => ({
      ...name,
      artifact,
      files: await encode(this.#files[index] ?? []),
    }));
    return {
      format: SNAPSHOT_FORMAT,
      version,
      spec: this.#spec,
      configMaps: this.inputs.configMaps,
      sources: await Promise.all(sources),
      modules: await encode(sorted(this.#modules)),
    };
  }

  get #spec(): Partial<ReleaseSpec> {
    return Object.fromEntries(RENDERED_FIELDS.map((field) => [field, this.inputs.release.spec[field]]));
  }
}

/** The digest that the history had for this version when it was stored, if the key is still the same. */
export function digestOf({ sources, spec, configMaps, modules = {} }: Snapshot, key: Buffer): string {
  const files = sources.map((source) => sorted(decode(source.files)));
  return versionDigest(key, files, spec, configMaps, sorted(decode(modules)));
}

function versionDigest(
  key: Buffer,
  files: [string, SourceFile][][],
  spec: Snapshot['spec'],
  configMaps: Snapshot['configMaps'],
  modules: [string, SourceFile][],
): string {
  const digests = (list: [string, SourceFile][]): string[][] =>
    list.map(([name, { digest }]) => [name, digest]);
  // The modules are spread at the end, so that a release without any keeps the digest that it has stored.
  return keyedDigest(key, asJson([files.map(digests), spec, configMaps, ...digests(modules)]), 16);
}

function sorted(files: Map<string, SourceFile>): [string, SourceFile][] {
  return [...files].sort(([a], [b]) => (a < b ? -1 : 1));
}

async function encode(files: [string, SourceFile][]): Promise<Record<string, string>> {
  const contents = files.map(async ([name, file]) => [name, (await file.read()).toString('base64')] as const);
  return Object.fromEntries(await Promise.all(contents));
}

function decode(files: Record<string, string>): Map<string, SourceFile> {
  return new Map(
    Object.entries(files).map(([name, base64]) => [name, memoryFile(Buffer.from(base64, 'base64'))]),
  );
}

export function restoreModules({ modules = {} }: Snapshot): Map<string, SourceFile> {
  return decode(modules);
}

export function restoreSpec(present: ReleaseSpec, { spec }: Snapshot): ReleaseSpec {
  return { ...present, ...Object.fromEntries(RENDERED_FIELDS.map((field) => [field, spec[field]])) };
}

export function restoreSources({ sources, spec }: Snapshot): OpenSource[] {
  return sources.map(({ files, ...each }, index) => {
    const contents = Object.entries(files).map(([path, base64]): [string, Buffer] => [
      path,
      Buffer.from(base64, 'base64'),
    ]);
    // The path existed, even if nothing in it was read.
    if (index === 0) contents.push([joinPath(spec.path ?? '', '.gitkeep'), Buffer.alloc(0)]);
    return {
      ...each,
      source: { tree: memoryTree(Object.fromEntries(contents)), describe: describer(each, index) },
    };
  });
}

/** Without the members that are undefined. */
export function asJson(value: unknown): Json {
  return parseJson(stringifyJson(value));
}
