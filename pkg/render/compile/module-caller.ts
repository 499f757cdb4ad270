import type { Compiler } from '../../bicep/compiler.ts';
import type { Document } from '../../bicep/scan/document.ts';
import { stringLiteral } from '../../bicep/text.ts';
import { memoryFile } from '../../base/source/memory-tree.ts';
import type { Place } from '../../base/source/tree.ts';

/** How to call a template as a module. Bicep reads ARM JSON and registries, and checks values, only for a caller. */
export interface ModuleCall {
  /** The caller is made up beside this file, and has its config. */
  beside: Place;
  /** The path or address of the template, as the caller writes it. */
  target: string;
  /** What a message about the caller points to. */
  standsFor: () => string;
}

/** A template that only calls another, as the module `target`. It has one line for each value, from line 2 on. */
export async function moduleCaller(
  { beside: { source, path }, target, standsFor }: ModuleCall,
  expressions: [name: string, expression: string][],
  compiler: Compiler,
): Promise<Document> {
  const describe = (file: string): string => source.describe(file === `${path}.bicep` ? path : file);
  const lines = [
    `module target ${stringLiteral(target)} = { name: 'target', params: {`,
    ...expressions.map(([name, expression]) => `${stringLiteral(name)}: ${expression}`),
    '} }',
  ];
  const place = { source: { ...source, describe }, path: `${path}.bicep` };
  return { ...(await compiler.documents.read(place, memoryFile(lines.join('\n')))), standsFor };
}
