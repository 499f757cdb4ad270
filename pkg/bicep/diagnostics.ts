import { locate } from './document.ts';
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

/** These only say that another file has errors, which are reported themselves. */
const ECHOES = new Set(['BCP104', 'BCP062']);

export function translateDiagnostics(raw: RawDiagnostic[], { files }: Stage): Diagnostic[] {
  const diagnostics = raw.map(({ source, range, level, code, message }): Diagnostic => {
    const staged = files.find(({ name }) => source.endsWith(`/${name}`));
    const text = applyEdits(staged?.document?.text ?? '', staged?.edits ?? []);
    return {
      level,
      code,
      // A failed restore comes with a stack trace.
      message: (message.split('\n   at ')[0] ?? '')
        .replace(STAGED_NAME, (name, index: string) => files[Number(index)]?.label ?? name)
        .replace(/ If this is (an|a resource type definition) inaccuracy.*/, ''),
      file: staged ?? files[0],
      offset: staged
        ? offsetBeforeEdits(offsetAt(text, range.start.line, range.start.char), staged.edits)
        : 0,
    };
  });
  const hasCause = diagnostics.some(({ level, code }) => level === 'Error' && !ECHOES.has(code));
  return hasCause ? diagnostics.filter(({ code }) => !ECHOES.has(code)) : diagnostics;
}

export function formatDiagnostic({ file, offset, code, message }: Diagnostic): string {
  return `${file.document ? locate(file.document, offset) : file.label}: ${code}: ${message}`;
}
