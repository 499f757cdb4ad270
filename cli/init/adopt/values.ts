// The parameter file of an entry template, and the values that its owner has yet to give.
import { posix } from 'node:path';
import { describePlace } from '../../../pkg/base/source/tree.ts';
import { stringLiteral } from '../../../pkg/bicep/text.ts';
import { locate } from '../../../pkg/bicep/text-file.ts';
import { TARGETS } from '../../../pkg/render/values/bind.ts';
import { type Parameter, parametersOf } from './parameters.ts';
import type { EntryTemplate } from './survey.ts';

export interface EntryValues {
  /** The file to write, unless the template has one. */
  created?: { path: string; text: string };
  /** The secure parameters that lack a value. */
  secrets: string[];
  /** What is left to do in the parameter file. */
  tasks: string[];
}

const EMPTY_VALUES: Record<string, string> = {
  string: "''",
  int: '0',
  bool: 'false',
  object: '{}',
  array: '[]',
};

/** Of several parameter files, the first counts. */
export function valuesOf(
  { document, parameterFiles: [existing] }: EntryTemplate,
  files: string[],
): EntryValues {
  const parameters = parametersOf(document.text);
  const isTarget = ({ name, type }: Parameter): boolean =>
    (TARGETS as readonly string[]).includes(name) && /^string\??$/.test(type);
  // What a base file sets is not looked up, and `build` names what is still missing.
  const hasBase = existing?.scan.references.some(({ kind }) => kind === 'extends') === true;
  const unset = parameters.filter(
    (each) => each.isRequired && !isTarget(each) && !hasBase && !existing?.scan.assignments.has(each.name),
  );
  const secrets = unset.filter(({ isSecure }) => isSecure).map(({ name }) => name);
  const plain = unset.filter(({ isSecure }) => !isSecure);
  const setting = (label: string): string[] =>
    plain.length > 0 ? [`${label}: set ${plain.map(({ name }) => name).join(', ')}`] : [];

  if (existing) {
    const placeholders = TARGETS.flatMap((name) => {
      const offset = existing.scan.assignments.get(name);
      return offset !== undefined && /^''(?!')/.test(existing.text.slice(offset))
        ? `${locate(existing, offset)}: remove the empty ${name}, so that the release can fill it in`
        : [];
    });
    return { secrets, tasks: [...setting(describePlace(existing)), ...placeholders] };
  }

  const stem = document.path.slice(0, -'.bicep'.length);
  const isTaken = files.some((file) => file.toLowerCase() === `${stem}.bicepparam`.toLowerCase());
  const path = `${stem}${isTaken ? '.radius' : ''}.bicepparam`;
  const supplied = parameters.filter(isTarget).map(({ name }) => name);
  const paragraphs = [
    [`using ${stringLiteral(`./${posix.basename(document.path)}`)}`],
    supplied.length > 0 ? [`// The release gives ${supplied.join(' and ')}.`] : [],
    secrets.length > 0 ? [`// The release reads ${secrets.join(', ')} from a Secret.`] : [],
    // A made-up value would be deployed, whereas a missing one stalls the release with its name.
    plain.length > 0 ? ['// These are required. Give each its value, and take it out of the comment.'] : [],
  ].filter((lines) => lines.length > 0);
  const lines = plain.map(({ name, type }) => {
    const empty = Object.hasOwn(EMPTY_VALUES, type) ? EMPTY_VALUES[type] : undefined;
    return `// param ${name} = ${empty ?? `<${type}>`}\n`;
  });
  const text = `${paragraphs.map((each) => each.join('\n')).join('\n\n')}\n${lines.join('')}`;
  return { created: { path, text }, secrets, tasks: setting(document.source.describe(path)) };
}
