import type { Compiler } from '../../bicep/compiler.ts';
import { type Files, memorySource } from '../../bicep/testing/test-compiler.ts';
import { preview } from '../preview.ts';
import { render, type Rendering, type RenderRequest } from '../render.ts';

export function renderFiles(
  compiler: Compiler,
  files: Files,
  request: Partial<RenderRequest> = {},
): Promise<Rendering> {
  return render({
    source: memorySource(files),
    path: './',
    templateSources: [],
    values: [],
    variables: new Map(),
    releaseName: 'shop',
    group: 'g',
    named: {},
    chosen: {},
    observer: undefined,
    compiler,
    attempt: '',
    signal: new AbortController().signal,
    ...request,
  });
}

/** The `properties` of each resource, masked, by its name. It throws the first failure of a file. */
export function propertiesByName(rendering: Rendering): Record<string, unknown> {
  for (const { failure } of rendering.files) if (failure) throw failure;
  const bodies = preview(rendering).map(({ body }) => body as { name: string; properties: unknown });
  return Object.fromEntries(bodies.map(({ name, properties }) => [name, properties]));
}

/** `reason: message`, for each file that failed. */
export function failuresOf({ files }: Rendering): string[] {
  return files.flatMap(({ failure }) => (failure ? `${failure.reason}: ${failure.message}` : []));
}
