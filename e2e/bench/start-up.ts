import { join } from 'node:path';
import { outputOf } from '../harness/program.ts';
import { type Comparison, timed } from './samples.ts';

const RUNS = 15;

/** The bundled CLI's `--help`, in turns with a Node that does nothing. */
export async function benchStartUp(): Promise<Comparison> {
  const cli = join(import.meta.dirname, '../../dist/flux-radius.js');
  const [ours, bare]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ours.push(await timed(() => outputOf(process.execPath, [cli, '--help'])));
    bare.push(await timed(() => outputOf(process.execPath, ['--eval', ''])));
  }
  return {
    title: 'Starting the CLI',
    ours: { name: 'flux-radius --help', samples: ours },
    baseline: { name: 'bare Node', samples: bare },
    allowanceMs: 150,
  };
}
