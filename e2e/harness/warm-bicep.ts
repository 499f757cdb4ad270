// A program that opens and warms a compiler as the controller does, and prints as JSON whether Bicep is confined.
import { createScratch } from '../../pkg/base/scratch.ts';
import { openCompiler, warmUp } from '../../pkg/bicep/open-compiler.ts';

await using scratch = await createScratch('warm');
const typesPath = process.env.FLUX_RADIUS_TYPES;
await using compiler = await openCompiler({ bicepPath: 'bicep', folder: scratch.path, typesPath });
await warmUp(compiler, true, new AbortController().signal);
process.stdout.write(JSON.stringify(compiler.confinement));
