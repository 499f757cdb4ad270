import type { Document } from '../scan/document.ts';
import { ScanError } from '../scan/lexer.ts';
import { scan } from '../scan/scan.ts';
import { buildFailed } from '../text-file.ts';
import { applyEdits, type Edit, offsetBeforeEdits } from '../text.ts';
import { NEVER_SET } from './mend.ts';

/**
 * The text that Bicep is given for a document. An edit can change how the text around it is read, so the
 * result is scanned again, and may name nothing but the staged files.
 */
export function stagedText(document: Document, edits: Edit[], stagedNames: ReadonlySet<string>): string {
  const text = applyEdits(document.text, edits);
  const offset = firstEscape(text, stagedNames);
  if (offset === undefined) return text;
  throw buildFailed(
    document,
    offsetBeforeEdits(offset, edits),
    'this cannot be checked once paths and variables are filled in: run bicep build on the file, and correct its syntax',
  );
}

function firstEscape(text: string, stagedNames: ReadonlySet<string>): number | undefined {
  try {
    const { references, usings, variableReads, rewrites } = scan(text);
    const escape =
      rewrites[0] ??
      references.find(({ path }) => !(path.startsWith('../') && stagedNames.has(path.slice(3)))) ??
      usings.find(({ path }) => path !== undefined) ??
      variableReads.find(({ name }) => name.value !== NEVER_SET);
    return escape?.start;
  } catch (error) {
    // Its message is left out, since it could quote the value of a variable.
    if (error instanceof ScanError) return error.offset;
    throw error;
  }
}
