import { locate } from './text-file.ts';
import type { RawDiagnostic } from './process.ts';
import type { Stage, StagedFile } from './stage.ts';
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

export function translateDiagnostics(
  raw: RawDiagnostic[],
  { files }: Stage,
  variables: ReadonlyMap<string, string>,
): Diagnostic[] {
  const read = new Set(
    files.flatMap(({ document }) => document?.scan.variableReads ?? []).map(({ name }) => name.value),
  );
  const hidden = [...variables].filter(([name, value]) => read.has(name) && value.trim() !== '');
  const diagnostics = raw.map(({ source, range, level, code, message }): Diagnostic => {
    const staged = files.find(({ name }) => source.endsWith(`/${name}`));
    const text = applyEdits(staged?.document?.text ?? '', staged?.edits ?? []);
    return {
      level,
      code,
      // A failed restore comes with a stack trace.
      message: withUserNames(hideValues(message, hidden).split('\n   at ')[0] ?? '', files).replace(
        / If this is (an|a resource type definition) inaccuracy.*/,
        '',
      ),
      file: staged ?? files[0],
      offset: staged
        ? offsetBeforeEdits(offsetAt(text, range.start.line, range.start.char), staged.edits)
        : 0,
    };
  });
  const hasCause = diagnostics.some(({ level, code }) => level === 'Error' && !ECHOES.has(code));
  return hasCause ? diagnostics.filter(({ code }) => !ECHOES.has(code)) : diagnostics;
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
      const spellings = [value, value.trim(), escapeAsBicep(value)].map((each) =>
        each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'),
      );
      // A short value such as 1 would match all over the message.
      const edge = value.length < MIN_DISTINCT_LENGTH ? `['"]` : '';
      return text.replace(
        new RegExp(`(?<=${edge})(?:${spellings.join('|')})(?=${edge})`, 'g'),
        () => `(the value of ${name})`,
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
