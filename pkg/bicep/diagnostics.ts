import type { Document } from './scan/document.ts';
import { locate } from './text-file.ts';
import { MALFORMED_YAML, type RawDiagnostic } from './process/process.ts';
import { MANIFEST_REMEDY, type Stage, type StagedFile } from './stage/stage.ts';
import { type Declaration, declarationsOf } from './scan/declarations.ts';
import { isParameterFile } from './stage/paths.ts';
import { secretNames, type Secrets } from './scan/taint.ts';
import { applyEdits, offsetAt, offsetBeforeEdits } from './text.ts';

/** A compiler's message, in terms of the user's files. */
export interface Diagnostic {
  level: RawDiagnostic['level'];
  code: string;
  message: string;
  file: StagedFile;
  offset: number;
}

const STAGED_NAME = /(?:[^\s"'`]*[/\\])?\bf(\d+)\.(?:bicepparam|bicep|json|txt|tgz)\b/g;

const MIN_DISTINCT_LENGTH = 6;

/** These only say that another file has errors, which are reported themselves. */
const ECHOES = new Set(['BCP104', 'BCP062']);

/** What these say holds nothing of a value. */
const NEVER_QUOTING = new Set(['BCP009', 'BCP018', 'BCP019', 'BCP103', 'no-unused-vars']);

const UNKNOWN_EXTENSION = 'BCP204';

const REMEDIES = new Map([
  [MALFORMED_YAML, ' If it is, Bicep ran out of memory: raise --max-compile-memory.'],
  [UNKNOWN_EXTENSION, ` Name it in bicepconfig.json. ${MANIFEST_REMEDY}.`],
]);

/** Finding a line costs a pass over its file, and nobody reads more. */
export const MAX_PER_LEVEL = 100;

export function translateDiagnostics(
  raw: RawDiagnostic[],
  { files }: Stage,
  variables: ReadonlyMap<string, string>,
  secrets?: Secrets,
): Diagnostic[] {
  const hasCause = raw.some(({ level, code }) => level === 'Error' && !ECHOES.has(code));
  const told = (['Error', 'Warning'] as const).flatMap((wanted) =>
    raw
      .filter(({ level, code }) => level === wanted && !(hasCause && ECHOES.has(code)))
      .slice(0, MAX_PER_LEVEL),
  );
  if (told.length === 0) return [];

  const documents = files.flatMap(({ document }) => document ?? []);
  const read = new Set(documents.flatMap(({ scan }) => scan.variableReads).map(({ name }) => name.value));
  const secret = secretDeclarations(documents, secrets);
  const hidden = [
    ...[...variables].filter(([name]) => read.has(name)),
    ...secret.flatMap(({ name, literals }) => literals.map((text): [string, string] => [name, text])),
  ].filter(([, value]) => value.trim() !== '');

  const texts = new Map<StagedFile, string>();
  const placed = told.map((diagnostic): Placed => {
    const { source, range } = diagnostic;
    const staged = files.find(({ name }) => source.endsWith(`/${name}`));
    const file = staged ?? files[0];
    const text = texts.get(file) ?? applyEdits(file.document?.text ?? '', file.edits);
    texts.set(file, text);
    return {
      ...diagnostic,
      file,
      stagedOffset: staged ? offsetAt(text, range.start.line, range.start.char) : 0,
    };
  });

  return placed
    .filter((each) => !judgesOurQuotes(each))
    .filter((each) => !placed.some((other) => repeats(each, other, files)))
    .map(({ level, code, message, file, stagedOffset }): Diagnostic => {
      const about = NEVER_QUOTING.has(code)
        ? undefined
        : [file, ...basesOf(file, files)]
            .map((each) => declarationAt(secret, each, stagedOffset))
            .find((found) => found !== undefined);
      const shown =
        about === undefined
          ? tidy(hideValues(message, hidden), files)
          : `Bicep's message about "${about.name}" is left out, since it may quote a secret: run bicep build-params to see it`;
      return {
        level,
        code,
        message: shown + (REMEDIES.get(code) ?? ''),
        file,
        offset: offsetBeforeEdits(stagedOffset, file.edits),
      };
    });
}

interface Placed extends RawDiagnostic {
  file: StagedFile;
  stagedOffset: number;
}

/** The linter prefers a key without the quotes that the staged copy may have given it. */
function judgesOurQuotes({ code, file, stagedOffset }: Placed): boolean {
  if (code !== 'prefer-unquoted-property-names') return false;
  const offset = offsetBeforeEdits(stagedOffset, file.edits);
  return file.document?.scan.rewrites.some(({ start }) => start === offset) === true;
}

/** The files that one extends. Bicep reports their errors in it too, at the offsets that they have there. */
function basesOf(file: StagedFile, files: StagedFile[]): StagedFile[] {
  const isParameters = ({ name }: StagedFile): boolean => isParameterFile(name);
  return isParameters(file) ? files.slice(files.indexOf(file) + 1).filter(isParameters) : [];
}

function repeats(one: Placed, other: Placed, files: StagedFile[]): boolean {
  return (
    one.stagedOffset === other.stagedOffset &&
    one.message === other.message &&
    basesOf(one.file, files).includes(other.file)
  );
}

/** Bicep also quotes what it has computed from a secret, which no search for the secret would find. */
function secretDeclarations(documents: Document[], secrets: Secrets | undefined): Declaration[] {
  if (secrets === undefined || secrets.variables.size + secrets.parameters.size === 0) return [];
  const declarations = declarationsOf(documents);
  const names = secretNames(declarations, secrets);
  return declarations.filter(({ name }) => names.has(name));
}

function declarationAt(
  declarations: Declaration[],
  file: StagedFile,
  stagedOffset: number,
): Declaration | undefined {
  const offset = offsetBeforeEdits(stagedOffset, file.edits);
  return declarations.find(
    ({ document, start, end }) => document === file.document && start <= offset && offset <= end,
  );
}

const MAX_MESSAGE_LENGTH = 2000;

function tidy(message: string, files: StagedFile[]): string {
  // A failed restore comes with a stack trace.
  const [head = ''] = message.split('\n   at ');
  const short = head.length > MAX_MESSAGE_LENGTH ? `${head.slice(0, MAX_MESSAGE_LENGTH)}…` : head;
  return withUserNames(short, files).replace(/ If this is (an|a resource type definition) inaccuracy.*/, '');
}

/** Bicep only knows the made-up names of the staged copies. */
export function withUserNames(message: string, files: StagedFile[]): string {
  return message.replace(STAGED_NAME, (name, index: string) => files[Number(index)]?.label ?? name);
}

/** Bicep quotes the values that it rejects, and a variable may come from a Secret. */
function hideValues(message: string, variables: [string, string][]): string {
  return variables
    .toSorted(([, a], [, b]) => b.length - a.length)
    .reduce((text, [name, value]) => {
      // A short value such as 1 would match all over the message.
      const edges = value.length < MIN_DISTINCT_LENGTH ? ["'", '"'] : [''];
      const spellings = [...new Set([value, escapeAsBicep(value), value.trim()])];
      return edges
        .flatMap((edge) => spellings.map((spelling) => [edge, spelling] as const))
        .reduce(
          (partly, [edge, spelling]) =>
            partly.replaceAll(edge + spelling + edge, () => `${edge}(the value of ${name})${edge}`),
          text,
        );
    }, message);
}

function escapeAsBicep(text: string): string {
  return text
    .replace(/['\\]|\$(?=\{)/g, '\\$&')
    .replaceAll('\n', '\\n')
    .replaceAll('\r', '\\r')
    .replaceAll('\t', '\\t');
}

export function formatDiagnostic({ file, offset, code, message }: Diagnostic): string {
  return `${file.document ? locate(file.document, offset) : file.label}: ${code}: ${message}`;
}
