// What a version of the history holds: the files that a rendering reached, and the values that it was given.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { describer, type Inputs, type OpenSource } from '../../api/meaning/render.ts';
import type { Values } from '../../api/meaning/values.ts';
import type { SourceArtifact } from '../../api/meaning/world.ts';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { type Json, parseJson, stringifyJson } from '../../pkg/json/json.ts';
import { keyedDigest } from '../../pkg/plan/digest.ts';
import { memoryTree } from '../../pkg/source/memory-tree.ts';
import { recordingTree } from '../../pkg/source/recording-tree.ts';
import { joinPath, type SourceFile } from '../../pkg/source/tree.ts';

export const SNAPSHOT_FORMAT = 1;

/** The fields that decide what is rendered. The others, such as `interval`, always come from the present spec. */
const RENDERED_FIELDS = [
  ...['sourceRef', 'path', 'include', 'exclude', 'templateSources', 'environment', 'application'],
  ...['parameters', 'parametersFrom', 'env', 'envFrom'],
] as (keyof ReleaseSpec)[];

/** It holds no value from a Secret, only the references to them. */
export interface Snapshot {
  format: number;
  version: number;
  spec: Partial<ReleaseSpec>;
  configMaps: Values['configMaps'];
  /** Each with its files in base64, by path. */
  sources: (SourceArtifact & { files: Record<string, string> })[];
}

/** Inputs that note which files are read through them. */
export class Recorder {
  readonly inputs: Inputs;
  readonly #reached: Map<string, SourceFile>[];
  #files: [string, SourceFile][][] = [];

  constructor(inputs: Inputs) {
    const trees = inputs.sources.map(({ source }) => recordingTree(source.tree));
    this.#reached = trees.map(({ reached }) => reached);
    const sources = inputs.sources.map((each, index) => ({
      ...each,
      source: { ...each.source, tree: trees[index] ?? each.source.tree },
    }));
    this.inputs = { ...inputs, sources };
  }

  /** Call it right after the rendering. Returns a digest that is equal for equal files and values. */
  finish(key: Buffer): string {
    this.#files = this.#reached.map((reached) => [...reached].sort(([a], [b]) => (a < b ? -1 : 1)));
    const files = this.#files.map((list) => list.map(([path, { digest }]) => [path, digest]));
    return keyedDigest(key, asJson([files, this.#spec, this.inputs.configMaps]), 16);
  }

  async snapshot(version: number): Promise<Snapshot> {
    const sources = this.inputs.sources.map(async ({ source, artifact, ...name }, index) => {
      const contents = (this.#files[index] ?? []).map(
        async ([path, file]) => [path, (await file.read()).toString('base64')] as const,
      );
      return { ...name, artifact, files: Object.fromEntries(await Promise.all(contents)) };
    });
    return {
      format: SNAPSHOT_FORMAT,
      version,
      spec: this.#spec,
      configMaps: this.inputs.configMaps,
      sources: await Promise.all(sources),
    };
  }

  get #spec(): Partial<ReleaseSpec> {
    return Object.fromEntries(RENDERED_FIELDS.map((field) => [field, this.inputs.release.spec[field]]));
  }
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

export async function compress(snapshot: Snapshot): Promise<Buffer> {
  return promisify(gzip)(stringifyJson(snapshot));
}

export async function decompress(bytes: Buffer): Promise<Snapshot> {
  return parseJson((await promisify(gunzip)(bytes)).toString()) as unknown as Snapshot;
}

/** Without the members that are undefined. */
export function asJson(value: unknown): Json {
  return parseJson(stringifyJson(value));
}
