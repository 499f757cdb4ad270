// Records again what the `bicep` on PATH gives for the cases and expressions in pkg/bicep/testing/recorded.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Bicep } from 'bicep-node';
import { askBicep } from '../pkg/arm/functions/testing/bicep-oracle.ts';
import { toText } from '../pkg/arm/functions/to-text.ts';
import { digObject, digString, type JsonObject, parseJson, stringifyJson } from '../pkg/base/json/json.ts';
import { createScratch } from '../pkg/base/scratch.ts';
import { errorMessage } from '../pkg/base/thrown.ts';
import type { RawDiagnostic } from '../pkg/bicep/process/process.ts';
import {
  CASE_VARIABLES,
  caseFiles,
  caseNames,
  hashSources,
  RECORDED,
  type RecordedAnswer,
  recordedRows,
  RECORDING_FILE,
  type Recording,
} from '../pkg/bicep/testing/recordings.ts';
import { CLOSED_PROXY, radiusTypes } from '../pkg/bicep/testing/test-compiler.ts';

const DEPLOYMENT = {
  subscriptionId: '00000000-0000-0000-0000-000000000000',
  resourceGroup: 'g',
  location: 'global',
  deploymentName: 'd',
};

/** Copies a case, with Radius's types and the feature that the controller adds. */
async function stage(name: string, folder: string): Promise<void> {
  await cp(join(RECORDED, 'cases', name), folder, { recursive: true });
  await writeFile(join(folder, 'radius.tgz'), await radiusTypes());
  const own = digObject(parseJson(caseFiles(name)['bicepconfig.json'] ?? '{}'));
  const config = {
    ...own,
    extensions: { ...digObject(own, 'extensions'), radius: './radius.tgz' },
    experimentalFeaturesEnabled: {
      ...digObject(own, 'experimentalFeaturesEnabled'),
      symbolicNameCodegen: true,
    },
  };
  await writeFile(join(folder, 'bicepconfig.json'), stringifyJson(config));
  const index = join(folder, 'types', 'index.json');
  if (existsSync(index))
    execFileSync('bicep', ['publish-extension', index, '--target', join(folder, 'shop.tgz')]);
}

function threw(error: unknown): { threw: string } {
  return { threw: errorMessage(error).split('\n')[0]?.trim() ?? '' };
}

function answer(output: string | undefined, diagnostics: RawDiagnostic[]): RecordedAnswer {
  return {
    output: parseJson(output ?? 'null') as JsonObject | null,
    diagnostics: diagnostics.map((each) => ({ ...each, source: basename(each.source) })),
  };
}

async function recordCase(bicep: Bicep, name: string): Promise<void> {
  await using scratch = await createScratch('record-bicep');
  const [pair, alone] = [join(scratch.path, 'pair'), join(scratch.path, 'alone')];
  for (const folder of [pair, alone]) await stage(name, folder);
  const values = await readFile(join(alone, 'main.bicepparam'), 'utf8');
  const withoutTemplate = values.replace(/using '[^']*'/, (using) => 'using none'.padEnd(using.length));
  await writeFile(join(alone, 'main.bicepparam'), withoutTemplate);

  const compileParameters = (folder: string): Promise<RecordedAnswer> =>
    bicep
      .compileParams({ path: join(folder, 'main.bicepparam'), parameterOverrides: {} })
      .then(({ parameters, diagnostics }) => answer(parameters, diagnostics), threw);
  const recording: Recording = {
    bicep: await bicep.version(),
    sources: hashSources(caseFiles(name)),
    template: await bicep
      .compile({ path: join(pair, 'main.bicep') })
      .then(({ contents, diagnostics }) => answer(contents, diagnostics), threw),
    parametersAlone: await compileParameters(alone),
    parametersWithTemplate: await compileParameters(pair),
    snapshot: await bicep
      .getSnapshot({ path: join(pair, 'main.bicepparam'), metadata: DEPLOYMENT })
      .then(({ snapshot }) => digObject(parseJson(snapshot)), threw),
  };
  const text = stringifyJson(recording, 1).replaceAll(`${pair}/`, '').replaceAll(`${alone}/`, '');
  await writeFile(join(RECORDED, 'cases', name, RECORDING_FILE), `${text}\n`);
}

async function recordFunctions(): Promise<void> {
  const verdicts = await askBicep(recordedRows('functions').map((row) => digString(row, 'source') ?? ''));
  const rows = verdicts.map(({ value, ...row }) =>
    // Unlike JSON.stringify, this leaves a key such as "80" in its place.
    toText(value === undefined ? { ...row, fails: true } : { ...row, value }),
  );
  await writeFile(join(RECORDED, 'functions.jsonl'), `${rows.join('\n')}\n`);
}

// Bicep inherits these. The closed port keeps it off the network.
Object.assign(process.env, CASE_VARIABLES, { ALL_PROXY: CLOSED_PROXY, HTTPS_PROXY: CLOSED_PROXY });
const chosen = process.argv.slice(2);
const bicep = await Bicep.initialize('bicep');
try {
  for (const name of chosen.length > 0 ? chosen : caseNames()) await recordCase(bicep, name);
  if (chosen.length === 0) await recordFunctions();
} finally {
  bicep.dispose();
}
