// Errors and warnings as GitHub Actions' workflow commands, which a pull request shows at their lines.
import { statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { printable } from '../output.ts';

/** The folders that messages' paths start from, each with the text that comes before such a path. */
export type Roots = [prefix: string, folder: string][];

const LOCATED = /^(.+?):(\d+):(\d+): (.*)$/s;

export function annotations(
  level: 'error' | 'warning' | 'notice',
  messages: string[],
  roots: Roots = [],
): string {
  return messages
    .flatMap((message) => message.split(/\n(?=\S.*?:\d+:\d+: )/))
    .map((message) => {
      const [, label = '', line = '', column = ''] = LOCATED.exec(message) ?? [];
      const file = findFile(label, roots);
      const where = file === undefined ? '' : ` file=${escapeProperty(file)},line=${line},col=${column}`;
      // The message keeps its place, since the log shows nothing else.
      return `::${level}${where}::${escapeMessage(message)}\n`;
    })
    .join('');
}

/** The runner obeys this older form of a command anywhere in a line. */
export function withoutCommands(text: string): string {
  return text.replaceAll('##[', '##\\u005b');
}

/** As GitHub names it: from the root of the workspace. */
function findFile(label: string, roots: Roots): string | undefined {
  const paths = roots.flatMap(([prefix, folder]) =>
    label.startsWith(prefix) && !isAbsolute(label) ? join(folder, label.slice(prefix.length)) : [],
  );
  const found = [...paths, label].find(isFile);
  return found && relative(process.env.GITHUB_WORKSPACE ?? '.', found).replaceAll(sep, '/');
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function escapeMessage(text: string): string {
  return withoutCommands(printable(text)).replace(/[%\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return escapeMessage(text).replace(/[:,]/g, encodeURIComponent);
}
