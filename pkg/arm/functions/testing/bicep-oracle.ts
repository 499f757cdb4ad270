import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parseExactJson } from '../../../base/json/exact.ts';
import { dig, type Json } from '../../../base/json/json.ts';

export interface Verdict {
  /** The Bicep expression. */
  source: string;
  /** What Bicep writes for it in a template. */
  compiled: Json;
  /** What Bicep evaluates it to; undefined if that fails. */
  value: Json | undefined;
}

const EVALUATION_FAILED = /\((\d+),\d+\) : Error BCP338:/g;
const ANY_OTHER_ERROR = / : Error (?!BCP338)/;

/** Has the `bicep` on the PATH both compile and evaluate each expression. */
export async function askBicep(sources: string[]): Promise<Verdict[]> {
  const folder = await mkdtemp(join(tmpdir(), 'bicep-oracle-'));
  try {
    await writeFile(join(folder, 'bicepconfig.json'), '{"analyzers": {"core": {"enabled": false}}}');
    const [template, parameters] = await Promise.all([compile(folder, sources), evaluate(folder, sources)]);
    return sources.map((source, index) => ({
      source,
      compiled: dig(template, 'variables', `v${index}`) ?? null,
      value: dig(parameters, 'parameters', `v${index}`, 'value'),
    }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function compile(folder: string, sources: string[]): Promise<Json> {
  const lines = sources.map((source, index) => `var v${index} = ${source}`);
  await writeFile(join(folder, 'template.bicep'), lines.join('\n'));
  await bicep(folder, 'build', 'template.bicep');
  return parseExactJson(await readFile(join(folder, 'template.json'), 'utf8'));
}

async function evaluate(folder: string, sources: string[]): Promise<Json> {
  const build = async (skipped: Set<number>): Promise<Set<number>> => {
    const lines = sources.map((source, index) => (skipped.has(index) ? '' : `param v${index} = ${source}`));
    await writeFile(join(folder, 'values.bicepparam'), ['using none', ...lines].join('\n'));
    const diagnostics = await bicep(folder, 'build-params', 'values.bicepparam');
    return new Set(Array.from(diagnostics.matchAll(EVALUATION_FAILED), ([, line]) => Number(line) - 2));
  };
  // Bicep writes no value while any fails.
  const failed = await build(new Set());
  if (failed.size > 0) await build(failed);
  const text = await readFile(join(folder, 'values.json'), 'utf8');
  return parseExactJson(text.replace(/(?<=^ *|": )undefined(?=,?$)/gm, 'null'));
}

/** Gives the diagnostics. Only a failed evaluation is an answer; any other failure is thrown. */
async function bicep(folder: string, ...args: string[]): Promise<string> {
  try {
    const { stderr } = await promisify(execFile)('bicep', args, {
      cwd: folder,
      // A closed port keeps Bicep off the network. Its answers follow the locale and time zone; ARM's do not.
      env: { ...process.env, HTTPS_PROXY: 'http://127.0.0.1:9', LC_ALL: 'C.UTF-8', TZ: 'UTC' },
      maxBuffer: 256 * 1024 * 1024,
      timeout: 150_000,
    });
    return stderr;
  } catch (error) {
    const { stderr = '' } = error as { stderr?: string };
    const unexpected = stderr.split('\n').filter((line) => ANY_OTHER_ERROR.test(line));
    if (unexpected.length === 0 && stderr.includes('Error BCP338')) return stderr;
    const reason = unexpected.slice(0, 5).join('\n') || String(error).slice(0, 2000);
    throw new Error(`bicep ${args.join(' ')} failed: ${reason}`, { cause: error });
  }
}
