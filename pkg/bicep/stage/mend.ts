import { Failure } from '../../base/failure.ts';
import type { Document } from '../scan/document.ts';
import { locate } from '../text-file.ts';
import { configParameter, enclosingObject } from '../scan/scan.ts';
import { type Edit, type Span, stringLiteral } from '../text.ts';

/** Changes to the staged copy of one file, and what its author should be told about them. */
export interface Mending {
  edits: Edit[];
  warnings: string[];
}

export const RADIUS_TYPE = /^(Applications|Radius)\.\w+\//i;
export const OTHER_VENDORS = new Set(['az', 'sys', 'aws', 'kubernetes', 'microsoftGraph']);

/** No process that runs Bicep has this variable. */
export const NEVER_SET = 'FLUX_RADIUS_NEVER_SET';

/** Without `extension radius`, Bicep compiles Radius's types as Azure resources and reports no error. */
export function lacksRadiusExtension({ scan }: Document, implicit: string[]): boolean {
  // Any extension of the user's own may be the one that supplies the types.
  return (
    scan.resourceTypes.some((type) => RADIUS_TYPE.test(type)) &&
    !scan.references.some((reference) => reference.kind === 'extension') &&
    [...implicit, ...scan.extensions.map(({ name }) => name)].every((name) => OTHER_VENDORS.has(name))
  );
}

export function mendExtensions(document: Document, implicit: string[]): Mending {
  const mending: Mending = { edits: [], warnings: [] };
  for (const { name, start, end } of document.scan.extensions.filter(({ outdated }) => outdated)) {
    mending.edits.push({ start, end, text: `extension ${name}` });
    mending.warnings.push(
      `${locate(document, start)}: Bicep no longer accepts "${document.text.slice(start, end)}": write "extension ${name}"`,
    );
  }
  const end = document.text.length;
  const declared = new Set(document.scan.extensions.map(({ name }) => name));
  for (const name of new Set(implicit).difference(declared))
    mending.edits.push({ start: end, end, text: `\nextension ${name}\n` });
  if (lacksRadiusExtension(document, implicit)) {
    mending.edits.push({ start: end, end, text: '\nextension radius\n' });
    mending.warnings.push(
      `${locate(document, 0)}: this file declares Radius resources: add "extension radius"`,
    );
  }
  return mending;
}

/** The parameter file is compiled without its template. The spaces keep the word from joining `using`. */
export function dropTemplate({ scan }: Document): Edit[] {
  return scan.usings.map(({ start, end }) => ({ start, end, text: ' none ' }));
}

export function assignExtensionConfigs({ scan }: Document): Edit[] {
  return scan.extensionConfigs.map(({ alias, start, end }) => ({
    start,
    end,
    text: `param ${configParameter(alias)} =`,
  }));
}

/** Answers `readEnvironmentVariable` in the text, so that Bicep never reads the real environment. */
export function answerVariableReads(document: Document, variables: ReadonlyMap<string, string>): Edit[] {
  // Many reads of one long value share its text.
  const literals = new Map<string, string>();
  const answers = document.scan.variableReads.map(({ name, start, end }): Edit => {
    const value = variables.get(name.value);
    if (value !== undefined) {
      // In brackets, it cannot join a quote beside it, and the linter does not take it for the user's string.
      const text = literals.get(name.value) ?? `(${stringLiteral(value)})`;
      literals.set(name.value, text);
      return { start, end, text };
    }
    return neverSet(name);
  });
  return [...answers, ...excuseUnusedDefaults(document, variables)];
}

export class UnsetVariables extends Failure {
  readonly names: string[];

  constructor(names: string[], message: string) {
    super('stalled', 'BuildFailed', message);
    this.names = names;
  }
}

/** Names all of them at once, at the first call that lacks its value. */
export function refuseUnsetVariables(documents: Document[], variables: ReadonlyMap<string, string>): void {
  const unset = documents.flatMap((document) =>
    document.scan.variableReads
      .filter(({ name, hasDefault }) => !hasDefault && variables.get(name.value) === undefined)
      .map(({ name, start }) => ({ document, start, name: name.value })),
  );
  if (unset[0] === undefined) return;
  const names = [...new Set(unset.map(({ name }) => name))];
  const listed = names.map((name) => JSON.stringify(name)).join(', ');
  const message =
    names.length === 1
      ? `the variable ${listed} is not set: add it to the release's env or envFrom, or give the call a default`
      : `the variables ${listed} are not set: add them to the release's env or envFrom, or give each call a default`;
  throw new UnsetVariables(names, `${locate(unset[0].document, unset[0].start)}: ${message}`);
}

/** An answer replaces the call's default too, so the linter would call a `var` unused that only the default uses. */
function excuseUnusedDefaults({ scan, text }: Document, variables: ReadonlyMap<string, string>): Edit[] {
  const words = scan.variableReads
    .filter(({ name }) => variables.has(name.value))
    .flatMap(({ name, end }) => text.slice(name.end, end).match(/\w+/g) ?? []);
  return [...new Set(words)].flatMap((word) => {
    const offset = scan.declarations.get(`var ${word}`);
    if (offset === undefined) return [];
    const start = text.lastIndexOf('\n', offset) + 1;
    const startsLine = /^\s*var\s+$/.test(text.slice(start, offset));
    return startsLine ? { start, end: start, text: '#disable-next-line no-unused-vars\n' } : [];
  });
}

/** Only a parameter file may read a variable. In a template the call stays, for Bicep to reject. */
export function blankVariableReads(document: Document): Edit[] {
  return document.scan.variableReads.map(({ name }) => neverSet(name));
}

function neverSet({ start, end }: Span): Edit {
  return { start, end, text: stringLiteral(NEVER_SET) };
}

/**
 * Radius's GitOps specification puts `extensions` inside `container`. Bicep rejects that and Radius
 * ignores it, so this one error is let through as a warning. Any other unknown property stays an error.
 */
export function isMisplacedExtensions(code: string, message: string): boolean {
  return code === 'BCP037' && message.includes('"extensions" is not allowed on objects of type "Container"');
}

export const MISPLACED_EXTENSIONS_REMEDY = 'Radius ignores it there: move "extensions" beside "container".';

/** Turns off type checking for the object around an offset. */
export function untypeObject(document: Document, offset: number): Edit[] {
  const object = enclosingObject(document.text, offset);
  if (object === undefined) return [];
  return [
    { start: object.start, end: object.start, text: 'sys.any(' },
    { start: object.end, end: object.end, text: ')' },
  ];
}
