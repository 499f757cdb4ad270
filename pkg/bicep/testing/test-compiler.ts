import { readFile, writeFile } from 'node:fs/promises';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { createScratch } from '../../base/scratch.ts';
import { memoryFile, memoryTree } from '../../base/source/memory-tree.ts';
import type { Source } from '../../base/source/tree.ts';
import type { Compiled, Compiler, CompileRequest } from '../compiler.ts';
import { type CompilerSetup, openCompiler } from '../open-compiler.ts';
import { PATIENT_LIMITS } from './warm-bicep.ts';

export type Files = Record<string, string | Buffer>;

export interface TestCompiler extends AsyncDisposable {
  compiler: Compiler;
  folder: string;
  /** Whether the cache had the answer, for each compile so far. */
  lookups: boolean[];
  /** Compiles the first of the files. */
  compile(
    files: Files,
    variables?: Record<string, string>,
    request?: Partial<CompileRequest>,
  ): Promise<Compiled>;
}

/** A port on which nothing listens, so that a program reaches no registry. */
export const CLOSED_PROXY = 'http://127.0.0.1:9';

/** It resolves no name, so it reaches only what a test addresses as 127.0.0.1. */
export function loopbackAgent(ca?: string): Agent {
  const unknown = Object.assign(new Error('tests resolve no names'), { code: 'ENOTFOUND' });
  return new Agent({
    ca,
    keepAlive: true,
    lookup: (_name, _options, answer) => process.nextTick(answer, unknown, ''),
  });
}

export function memorySource(files: Files, prefix = ''): Source {
  return { tree: memoryTree(files), describe: (path) => prefix + path };
}

export function radiusTypes(): Promise<Buffer> {
  return readFile(process.env.FLUX_RADIUS_TYPES ?? 'FLUX_RADIUS_TYPES is not set');
}

/** Like `openTestCompiler`, but with a Bicep that earlier test files may have used, since a new one takes seconds to start. */
export async function openWarmCompiler(setup: Partial<CompilerSetup> = {}): Promise<TestCompiler> {
  const { pool, folder } = await warmBicep();
  return { ...(await openTestCompiler(undefined, { pool, ...setup })), folder };
}

/** The real Bicep, off the network. `command` stands in for it. */
export async function openTestCompiler(
  command = 'exec bicep "$@"',
  setup: Partial<CompilerSetup> = {},
): Promise<TestCompiler> {
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.use(await createScratch('bicep-test')).path;
  const bicepPath = join(folder, 'test bicep');
  const script = `#!/bin/sh\n${command}\n`;
  await writeFile(bicepPath, script, { mode: 0o700 });

  const lookups: boolean[] = [];
  const typesPath = process.env.FLUX_RADIUS_TYPES;
  const onLookup = (hit: boolean): void => void lookups.push(hit);
  const compiler = cleanup.use(
    await openCompiler({
      bicepPath,
      folder,
      typesPath,
      onLookup,
      registryAgent: loopbackAgent(),
      limits: PATIENT_LIMITS,
      ...setup,
    }),
  );
  const held = cleanup.move();
  return {
    compiler,
    folder,
    lookups,
    async compile(files, variables = {}, overrides = {}) {
      const [[path, content] = ['', '']] = Object.entries(files);
      const document = await compiler.documents.read(
        { source: memorySource(files), path },
        memoryFile(content),
      );
      const request = { document, variables: new Map(Object.entries(variables)), attempt: '', ...overrides };
      return compiler.compile(request, new AbortController().signal);
    },
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}
