// Runs every test file that calls propertyRuns, in turn and on new seeds, until the time is up.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';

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
// Every file gets a turn, however short the time.
while (turns < files.length || Date.now() < deadline) {
  const file = files[turns++ % files.length];
  if (file === undefined) throw new Error(`no test with '${only}' in its path calls propertyRuns`);
  const seed = randomInt(1, 2 ** 31);
  console.log(`${file}, seed ${seed}`);
  const { status, error, stdout, stderr } = spawnSync(
    'jest',
    ['--runInBand', '--selectProjects', 'unit', '--runTestsByPath', file],
    {
      encoding: 'utf8',
      maxBuffer: Infinity,
      env: {
        ...process.env,
        NODE_OPTIONS: '--experimental-vm-modules',
        FUZZ_SEED: String(seed),
        FUZZ_SCALE: String(SCALE),
      },
    },
  );
  if (error) throw error;
  if (status !== 0) {
    console.error(`${stdout}${stderr}\nTo replay this failure:`);
    console.error(`  FUZZ_SEED=${seed} FUZZ_SCALE=${SCALE} make test-unit ARGS=${file}`);
    failures++;
  }
}
console.log(`${failures} of ${turns} turns over ${new Set(files).size} files failed.`);
process.exitCode = failures > 0 ? 1 : 0;
