import { readFile } from 'node:fs/promises';
import type { Agent } from 'node:https';
import { LIMITS, type Limits } from '../base/limits.ts';
import { errorCode } from '../base/thrown.ts';
import { memoryFile, memoryTree } from '../base/source/memory-tree.ts';
import { Compiler } from './compiler.ts';
import type { BicepPool } from './process/bicep-pool.ts';
import { PUBLIC_REGISTRIES } from './registry/address.ts';

/** One for the work, and one to get around a slow file. */
export const BICEP_PROCESSES = 2;

export interface CompilerSetup {
  bicepPath: string;
  folder: string;
  /** The value of FLUX_RADIUS_TYPES. */
  typesPath: string | undefined;
  limits?: Limits;
  bicepProcesses?: number;
  pool?: BicepPool;
  allowedRegistries?: string[];
  registryAgent?: Agent;
  onLookup?: (hit: boolean) => void;
}

export async function openCompiler({
  typesPath,
  limits = LIMITS,
  allowedRegistries = PUBLIC_REGISTRIES,
  bicepProcesses = BICEP_PROCESSES,
  ...options
}: CompilerSetup): Promise<Compiler> {
  const types = typesPath
    ? await readFile(typesPath).catch((error: unknown) => {
        throw new Error(
          `FLUX_RADIUS_TYPES names ${typesPath}, which cannot be read (${errorCode(error) ?? ''}): name an archive from bicep publish-extension, or unset it`,
        );
      })
    : undefined;
  return new Compiler({
    ...options,
    limits,
    bicepProcesses,
    allowedRegistries,
    radiusTypes: types && memoryFile(types),
  });
}

/** Starts Bicep and has it load what a real file needs, so that the first commit does not wait for that. */
export async function warmUp(
  compiler: Compiler,
  withRadiusTypes: boolean,
  signal: AbortSignal,
): Promise<void> {
  const radius =
    "extension radius\nresource app 'Applications.Core/applications@2023-10-01-preview' existing = { name: 'app' }\n";
  const files = {
    'warm.bicep': withRadiusTypes ? radius : '',
    'warm.bicepparam': 'using none\nparam count = 1\n',
  };
  const source = { tree: memoryTree(files), describe: () => 'FLUX_RADIUS_TYPES' };
  for (const [path, text] of Object.entries(files)) {
    const document = await compiler.documents.read({ source, path }, memoryFile(text));
    await compiler.compile({ document, variables: new Map(), attempt: '' }, signal);
  }
}
