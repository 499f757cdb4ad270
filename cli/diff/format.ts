import { isJsonObject, type Json, stringifyJson } from '../../pkg/base/json/json.ts';
import { childPointer } from '../../pkg/base/json/pointer.ts';
import type { FieldChange } from '../../pkg/deploy/plan/compare/field-changes.ts';
import type { PlannedChange } from '../../pkg/deploy/preview/describe.ts';
import { shortId } from '../../pkg/radius/ids.ts';
import { SECRET_MASK, UNKNOWN_MASK } from '../../pkg/arm/value.ts';
import { formatData } from '../data.ts';
import { oneLine } from '../output.ts';
import { withoutCommands } from '../review/github.ts';
import type { Diff } from './report.ts';

export type DiffFormat = 'text' | 'markdown' | 'json' | 'github';

/** Each starts its line, where a `diff` code block colours it. */
const SYMBOLS: Record<PlannedChange['action'], string> = {
  create: '+',
  update: '!',
  redeploy: '!',
  'hand off': '!',
  delete: '-',
  'let go': '#',
};

/** GitHub refuses a comment of more than 65,536 characters. */
const MARKDOWN_LENGTH = 60_000;

export function formatDiff(diff: Diff, format: DiffFormat): string {
  if (format === 'json') return formatData(diff, 'json');
  if (format === 'markdown') return markdown(diff);
  const text = [...diff.changes.flatMap(changeLines), ...remarks(diff), summary(diff), ''].join('\n');
  return format === 'github' ? withoutCommands(text) : text;
}

/** All that comes from files or from Radius is in one code block, where it cannot be markup or mention anyone. */
function markdown(diff: Diff): string {
  // The name may come from a manifest that no API server has seen.
  const name = oneLine(`${diff.namespace}/${diff.name}`).replaceAll('`', '\\u0060');
  const heading = `### RadiusRelease \`${name}\`\n\n${summary(diff)}\n`;
  // What a reviewer must not miss comes first, where it is never cut off.
  const changes = diff.changes.toSorted(
    (a, b) => Number(b.action === 'delete') - Number(a.action === 'delete'),
  );
  const all = [
    ...diff.errors.map((error) => `- error: ${oneLine(error)}`),
    ...diff.warnings.map((warning) => `! warning: ${oneLine(warning)}`),
    ...remarks(diff),
    ...changes.flatMap(changeLines),
  ];
  if (all.length === 0) return heading;

  let room = MARKDOWN_LENGTH;
  const lines = all
    // A longer run would need a longer fence, which takes room too.
    .map((line) => line.replace(/(`{100})`/g, '$1\\u0060'))
    .filter((line) => (room -= line.length + 1) >= 0);
  const text = lines.join('\n');
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const rest = lines.length < all.length ? `\n${all.length - lines.length} more lines do not fit.\n` : '';
  return `${heading}\n${fence}diff\n${text}\n${fence}\n${rest}`;
}

function changeLines({ id, action, isUncertain, causes, fields, body }: PlannedChange): string[] {
  const because = causes.length > 0 ? `: ${causes.join('; ')}` : '';
  const details = body === undefined ? fields.map(fieldLine) : bodyLines(body, '');
  return [
    oneLine(`${SYMBOLS[action]} ${isUncertain ? 'may ' : ''}${action} ${shortId(id)}${because}`),
    ...details.map((detail) => `    ${oneLine(detail)}`),
  ];
}

function fieldLine({ path, before, after, isUncertain }: FieldChange): string {
  return `${path}: ${shown(before)} → ${shown(after)}${isUncertain ? ', which may be the same' : ''}`;
}

function bodyLines(value: Json, path: string): string[] {
  const members = isJsonObject(value) ? Object.entries(value) : [];
  return members.length === 0
    ? [`${path}: ${shown(value)}`]
    : members.flatMap(([key, member]) => bodyLines(member, childPointer(path, key)));
}

function shown(value: Json | undefined): string {
  if (value === undefined) return '(none)';
  return value === SECRET_MASK || value === UNKNOWN_MASK ? value : stringifyJson(value);
}

function remarks({ held, unseen, notes }: Diff): string[] {
  return [
    ...held.map((message) => `held: ${message}`),
    ...unseen.map(({ id, paths }) => `not compared: ${shortId(id)}: ${paths.join(', ')}`),
    ...notes.map((note) => `note: ${note}`),
  ].map((remark) => `# ${oneLine(remark)}`);
}

function summary({ changes, held, errors, isPartial }: Diff): string {
  const certain = changes.filter(({ isUncertain }) => !isUncertain);
  const counts: [number, string][] = [
    ...Object.keys(SYMBOLS).map((action): [number, string] => [
      certain.filter((change) => change.action === action).length,
      `to ${action}`,
    ]),
    [changes.length - certain.length, 'that may change'],
    [held.length, 'held'],
    [errors.length, errors.length === 1 ? 'error' : 'errors'],
  ];
  const parts = counts.filter(([count]) => count > 0).map((pair) => pair.join(' '));
  if (isPartial) parts.push('changed manifests that were not compared');
  return parts.length > 0 ? `${parts.join(', ').replace(/^c/, 'C')}.` : 'No changes.';
}
