// What to say of a resource type that none of a file's extensions has.
import { closest } from 'fastest-levenshtein';
import { nearest } from '../../base/nearest.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';
import type { Diagnostic } from '../diagnostics.ts';
import { RADIUS_TYPE } from '../stage/mend.ts';
import type { StagedFile } from '../stage/stage.ts';
import { contentsOf } from './contents.ts';
import { versionedTypes } from './generate.ts';

/** The namespace and the name are in lower case. */
interface TypeName {
  whole: string;
  namespace: string;
  name: string;
  version: string;
}

/** Undefined for a type that resembles none that is known here, since Azure has namespaces of many vendors. */
export type Explainer = (type: string) => string | undefined;

/** It knows the types of every extension among the files, and those of the release's manifests. */
export async function typeExplainer(
  files: StagedFile[],
  declared: TypeDeclaration[] = [],
): Promise<Explainer> {
  const archives = files.filter(({ name }) => name.endsWith('.tgz'));
  const loaded = await Promise.all(archives.map(({ content }) => contentsOf(content)));
  const radiusTypes = loaded.find(({ provider }) => provider === 'Radius')?.types;
  const names = [
    ...loaded.flatMap(({ types }) => types),
    ...versionedTypes(declared).map(({ name }) => name),
  ];
  const known = [...new Set(names)].map(splitType);
  return (type) => (/^microsoft\./i.test(type) ? undefined : explain(splitType(type), known, radiusTypes));
}

/** Bicep's own words for such a type are about Azure, or about the Kubernetes extension, which accepts any type. */
export async function explainUnknownTypes(
  diagnostics: Diagnostic[],
  files: StagedFile[],
  declared: TypeDeclaration[] | undefined,
): Promise<Diagnostic[]> {
  const isAboutType = ({ code, message }: Diagnostic): boolean =>
    code === 'BCP081' || code === 'BCP029' || (code === 'BCP264' && message.includes('"az"'));
  if (!diagnostics.some(isAboutType)) return diagnostics;
  const explainer = await typeExplainer(files, declared);
  return diagnostics.map((diagnostic) => {
    const { file, offset } = diagnostic;
    const [, type] = /^'([\w./@-]+)'/.exec(file.document?.text.slice(offset) ?? '') ?? [];
    const message = type !== undefined && isAboutType(diagnostic) ? explainer(type) : undefined;
    return message === undefined ? diagnostic : { ...diagnostic, level: 'Error', message };
  });
}

function splitType(whole: string): TypeName {
  const [, namespace = '', name = '', version = ''] = /^([^/@]*)\/?([^@]*)@?(.*)$/s.exec(whole) ?? [];
  return { whole, namespace: namespace.toLowerCase(), name: name.toLowerCase(), version };
}

function explain(type: TypeName, known: TypeName[], radiusTypes: string[] | undefined): string | undefined {
  const inNamespace = known.filter(({ namespace }) => namespace === type.namespace);
  const versions = inNamespace.filter(({ name }) => name === type.name);
  const unknown = `no extension of this file has the type ${type.whole}`;
  const addRadius = `${unknown}: add "extension radius"`;
  const same = versions.find(({ version }) => version === type.version);
  if (same)
    return radiusTypes?.includes(same.whole)
      ? addRadius
      : `${unknown}: load its extension here too, as in "extension myTypes"`;
  if (versions.length > 0) {
    const problem = type.version === '' ? 'needs an API version' : `has no API version ${type.version}`;
    const offered = versions.map(({ version }) => version).join(' or ');
    return `the type ${type.whole.replace(/@.*/s, '')} ${problem}: use ${offered}`;
  }

  const meant = likelyType(type, known);
  const isRadius = RADIUS_TYPE.test(type.whole);
  const isNearKnown = meant !== undefined && nearest(type.namespace, [meant.namespace]) !== undefined;
  if (!isRadius && inNamespace.length === 0 && !isNearKnown) return undefined;
  if (isRadius && radiusTypes === undefined && !isNearKnown) return addRadius;
  return meant === undefined
    ? `${unknown}: correct it, or load the extension that has it. A manifest in resourceTypes gives one`
    : `${unknown}: did you mean ${meant.whole}?`;
}

/** The name decides first, since people also write the right name under another namespace. */
function likelyType(type: TypeName, known: TypeName[]): TypeName | undefined {
  const meant = nearest(
    type.name,
    known.map(({ name }) => name),
  );
  const candidates = known.filter(({ name }) => name === meant);
  const whole = closest(
    type.whole,
    candidates.map((each) => each.whole),
  );
  return candidates.find((each) => each.whole === whole);
}
