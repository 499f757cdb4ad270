// Progress goes to stderr behind the flux CLI's symbols. Only data goes to stdout.
import { errorMessage } from '../pkg/base/thrown.ts';

/** Controls, and the marks that reorder or break a line. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out what a terminal would obey. The form is also an escape in JSON and YAML strings. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    '\n\t'.includes(character) ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** For a table cell or a tree node. */
export function oneLine(text: string): string {
  return printable(text.trim().replace(/\r?\n\s*|\t/g, ' '));
}

/** Further lines are indented, so that a message cannot pose as a line of ours. */
export function statusLine(symbol: string, message: string): string {
  return `${symbol} ${printable(message.trimEnd()).replaceAll('\n', '\n  ')}\n`;
}

function logger(symbol: string): (message: string) => void {
  return (message) => void process.stderr.write(statusLine(symbol, message));
}

export const log = {
  action: logger('►'),
  generate: logger('✚'),
  waiting: logger('◎'),
  success: logger('✔'),
  warning: logger('⚠️'),
  failure: logger('✗'),
};

export function logThrown(error: unknown): void {
  // A command with several errors joins them like this.
  for (const message of errorMessage(error).split('\n✗ ')) log.failure(message);
}

/** Writes to stdout, and adds no line break. */
export function print(text: string): void {
  process.stdout.write(printable(text));
}
