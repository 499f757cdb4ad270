// Runs every test file that calls propertyRuns, on new seeds and on every core, until the time is up.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { text } from 'node:stream/consumers';

/** How many times the runs of `make test` each turn has. */
const SCALE = 10;
/** The simulation's rare interleavings need 20,000 histories. They come in turns, so that a failure is quick to replay. */
const SIMULATION_TURNS = 10;

const minutes = Number(process.argv[2] ?? 10);
if (!(minutes > 0)) {
  console.error(`MINUTES must be a positive number, not '${process.argv[2]}'`);
  process.exit(2);
}

const only = process.argv[3] ?? '';
const files = globSync(['{api,cli,controller,pkg,release}/**/*.test.ts', 'e2e/!(tests)/**/*.test.ts'])
  .filter((file) => file.includes(only))
  .filter((file) => readFileSync(file, 'utf8').includes('propertyRuns('))
  .sort()
  .flatMap((file) => Array<string>(file.startsWith('e2e/simulation/') ? SIMULATION_TURNS : 1).fill(file));
const deadline = Date.now() + minutes * 60_000;

let [turns, failures] = [0, 0];

async function takeTurn(file: string): Promise<void> {
  const seed = randomInt(1, 2 ** 31);
  console.log(`${file}, seed ${seed}`);
  const jest = spawn('jest', ['--runInBand', '--selectProjects', 'unit', '--runTestsByPath', file], {
    env: {
      ...process.env,
      NODE_OPTIONS: '--experimental-vm-modules',
      FUZZ_SEED: String(seed),
      FUZZ_SCALE: String(SCALE),
    },
  });
  const [stdout, stderr] = await Promise.all([text(jest.stdout), text(jest.stderr), once(jest, 'close')]);
  if (jest.exitCode === 0) return;
  console.error(`${stdout}${stderr}\nTo replay this failure:`);
  console.error(`  FUZZ_SEED=${seed} FUZZ_SCALE=${SCALE} make test-unit ARGS=${file}`);
  failures++;
}

async function takeTurns(): Promise<void> {
  // Every file gets a turn, however short the time.
  while (turns < files.length || Date.now() < deadline) {
    const file = files[turns++ % files.length];
    if (file === undefined) throw new Error(`no test with '${only}' in its path calls propertyRuns`);
    await takeTurn(file);
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, takeTurns));
console.log(`${failures} of ${turns} turns over ${new Set(files).size} files failed.`);
process.exitCode = failures > 0 ? 1 : 0;
