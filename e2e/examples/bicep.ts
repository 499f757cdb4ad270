import { basename, join } from 'node:path';
import { memorySource, type TestCompiler } from '../../pkg/bicep/testing/test-compiler.ts';
import { dig, isJsonObject, type Json } from '../../pkg/base/json/json.ts';
import { compileFile } from '../../pkg/render/compile/compile-file.ts';
import { repository } from '../stack/toolchain.ts';
import { type Example, filesIn } from './find.ts';

const CORE = '2023-10-01-preview';

/** What a block may leave out, by the name that it then declares. */
const PRELUDE = {
  environment: 'param environment string',
  application: 'param application string',
  app: `resource app 'Applications.Core/applications@${CORE}' existing = { name: 'shop' }`,
};

/** Where a block that begins with a property belongs. */
const HOSTS: [RegExp, string][] = [
  [
    /^(recipes|recipeConfig|providers):/,
    `environments@${CORE}' = { name: 'prod', properties: { compute: { kind: 'kubernetes', namespace: 'prod' }`,
  ],
  [
    /^(connections|extensions|runtimes):/,
    `containers@${CORE}' = { name: 'web', properties: { application: 'shop', container: { image: 'web' }`,
  ],
];

/** A block as a whole file. What is added goes after it, so that errors name its own lines. */
function completed(text: string): string {
  if (/^using /m.test(text)) return text;
  const host = HOSTS.find(([start]) => start.test(text))?.[1];
  const missing = Object.entries(PRELUDE)
    .filter(([name]) => !new RegExp(`^(param|var|resource) ${name}\\b`, 'm').test(text))
    .map(([, line]) => line);
  return [
    host === undefined ? text : `resource host 'Applications.Core/${host}, ${text}}}`,
    ...(/^extension radius$/m.test(text) ? [] : ['extension radius']),
    ...missing,
  ].join('\n');
}

function refuseWarnings(warnings: string[]): void {
  // Bicep only warns of an unknown type or property. Its linter's advice is no fault in a fragment.
  const faults = warnings.filter((warning) => /BCP\d+/.test(warning));
  if (faults.length > 0) throw new Error(faults.join('\n'));
}

/** `neighbours` are the blocks of its page, which it can refer to by the paths that they give. */
export async function buildBlock(bicep: TestCompiler, block: Example, neighbours: Example[]): Promise<void> {
  const fileOf = ({ path, text }: Example): [string, string] => [
    path ?? (/^using /m.test(text) ? 'block.bicepparam' : 'block.bicep'),
    completed(text),
  ];
  const named = neighbours.filter(
    ({ path, language }) => language === 'bicep' && path !== undefined && path !== block.path,
  );
  refuseWarnings((await bicep.compile(Object.fromEntries([block, ...named].map(fileOf)))).warnings);
}

/** Each folder of `docs/examples/<example>` stands for a repository, and may hold another's templates. */
export async function buildFile({ compiler }: TestCompiler, file: string): Promise<void> {
  const [, example = '', path = ''] = /^(docs\/examples\/[^/]+)\/(.+)$/.exec(file) ?? [];
  const files = filesIn(join(repository, example));
  const source = memorySource(files, `${example}/`);
  const options = {
    compiler,
    variables: new Map<string, string>(),
    attempt: '',
    signal: new AbortController().signal,
  };
  const templateFolders = new Set(
    Object.keys(files).flatMap((each) => /^(.+)\/[^/]+\.bicep$/.exec(each)?.[1] ?? []),
  );
  const templateSources = [...templateFolders].map((folder) => ({
    source,
    path: folder,
    alias: basename(folder),
  }));
  const built = await compileFile(
    { source, path },
    { ...options, templateSources: [] },
    () => undefined,
  ).catch((error: unknown) => {
    if (dig(error as Json, 'reason') !== 'TemplateNotFound') throw error;
    return compileFile({ source, path }, { ...options, templateSources }, () => undefined);
  });
  refuseWarnings(built?.warnings ?? []);
  const declared = keysOf(built?.template.parameters as Json);
  const undeclared = keysOf(built?.parameters?.output.parameters).filter((name) => !declared.includes(name));
  if (undeclared.length > 0) throw new Error(`its template does not declare ${undeclared.join(', ')}`);
}

function keysOf(value: Json | undefined): string[] {
  return isJsonObject(value) ? Object.keys(value) : [];
}
