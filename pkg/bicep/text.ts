export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

/** Counted from 0: the line `last`, or the text's last line if that comes first. */
function findLine(text: string, last: number): { line: number; start: number } {
  const lineBreak = /\r\n?|\n/g;
  let [line, start] = [0, 0];
  while (line < last && lineBreak.test(text)) {
    line++;
    start = lineBreak.lastIndex;
  }
  return { line, start };
}

/** `line:column`, counted from 1. */
export function describeOffset(text: string, offset: number): string {
  const { line, start } = findLine(text.slice(0, offset), Infinity);
  return `${line + 1}:${offset - start + 1}`;
}

/** The offset of a line and column counted from 0, as Bicep reports them. */
export function offsetAt(text: string, line: number, column: number): number {
  const found = findLine(text, line);
  return (found.line === line ? found.start : text.length) + column;
}

/** In order, without those that lie inside an earlier one. */
function outermost(edits: Edit[]): Edit[] {
  let end = 0;
  return edits
    .toSorted((a, b) => a.start - b.start)
    .filter((edit) => {
      if (edit.start < end) return false;
      end = edit.end;
      return true;
    });
}

export function applyEdits(text: string, edits: Edit[]): string {
  let result = '';
  let done = 0;
  for (const edit of outermost(edits)) {
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/** Where an offset of the edited text was in the original. */
export function offsetBeforeEdits(offset: number, edits: Edit[]): number {
  let original = offset;
  for (const edit of outermost(edits)) {
    if (original < edit.start) break;
    if (original < edit.start + edit.text.length) return edit.start;
    original += edit.end - edit.start - edit.text.length;
  }
  return original;
}

/** A Bicep literal that means exactly this text. */
export function stringLiteral(text: string): string {
  const escape = (character: string): string => `\\u{${character.charCodeAt(0).toString(16)}}`;
  return `'${text.replace(/[\\'$\p{Cc}\uffff]/gu, escape)}'`;
}
