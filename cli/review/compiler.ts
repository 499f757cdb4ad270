import type { Compiler } from '../../pkg/bicep/compiler.ts';
import { openCompiler } from '../../pkg/bicep/open-compiler.ts';
import type { ReviewOptions } from './options.ts';

export function openLocalCompiler(
  { bicepPath, allowedRegistries }: ReviewOptions,
  folder: string,
): Promise<Compiler> {
  return openCompiler({ bicepPath, allowedRegistries, folder, typesPath: process.env.FLUX_RADIUS_TYPES });
}
