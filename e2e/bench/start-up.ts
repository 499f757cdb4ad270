import { join } from 'node:path';
import { outputOf } from '../harness/program.ts';
import { median, printTimes, printVerdict, timed } from './samples.ts';

const RUNS = 15;

/** The bundled CLI's `--help`, in turns with a Node that does nothing. */
export async function benchStartUp(): Promise<void> {
  const cli = join(import.meta.dirname, '../../dist/flux-radius.js');
  const [ours, bare]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    ours.push(await timed(() => outputOf(process.execPath, [cli, '--help'])));
    bare.push(await timed(() => outputOf(process.execPath, ['--eval', ''])));
  }
  console.log('Starting the CLI');
  printTimes('flux-radius --help', ours);
  printTimes('bare Node', bare);
  printVerdict('difference, ms', median(ours) - median(bare), { most: 150 });
}
