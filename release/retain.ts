// What `spec.retain` means. A pattern that keeps less than its author thinks loses data, so it is read generously.
import { distance } from 'fastest-levenshtein';
import picomatch from 'picomatch';
import { isAwsId, shortId } from '../pkg/radius/ids.ts';

/** The shapes that can match: `Namespace.Name/type/name` and `Kind/name`, or the start of one. */
const SHAPES = [
  /^[^/\s,]+\.[^/\s,]+(\/[^/\s,]+){0,2}$/,
  /^([A-Z]\w*|resourceGroups)(\/[^/\s,]+)?$/,
  /^resourceTypes(\/|$)/i,
  /^\/planes\/aws\//i,
];
const MOST_TYPOS = 2;

/** Whether the patterns keep a resource. One that names a type, or a namespace of types, keeps all that is under it. */
export function retains(patterns: string[] = []): (id: string) => boolean {
  const globs = patterns.flatMap((pattern) => [pattern, `${withoutVersion(pattern)}/**`]);
  const isMatch = picomatch(globs, { flags: 'is', dot: true });
  return (id) => isMatch(shortId(id)) || isMatch(nameOf(id));
}

/** Why the release's own patterns or a policy keep a resource, if they do. */
export function retentionOf(
  patterns: string[] | undefined,
  policies: { retainerOf(id: string): string | undefined } | undefined,
): (id: string) => string | undefined {
  const isRetained = retains(patterns);
  return (id) => {
    if (isRetained(id)) return 'retain keeps it';
    const retainer = policies?.retainerOf(id);
    return retainer && `the policy ${retainer} retains it`;
  };
}

/**
 * Warns of each pattern that matches none of a release's IDs, and either looks like a slip for one of them or has
 * a shape that no resource has. Any other may be there for a resource that is yet to come.
 */
export function retainWarnings(patterns: string[] = [], ids: string[]): string[] {
  return patterns.flatMap((pattern) => {
    if (ids.some(retains([pattern]))) return [];
    const { base } = picomatch.scan(withoutVersion(pattern));
    const meant = likelyMeaning(base, ids.map(nameOf));
    if (meant === undefined && (base === '' || SHAPES.some((shape) => shape.test(base)))) return [];
    const advice = meant ? `did you mean ${meant}?` : 'write type/name, as in Radius.Data/mySqlDatabases/*';
    return `the retain pattern ${JSON.stringify(pattern)} matches nothing: ${advice}`;
  });
}

/** Bicep writes a type with its API version, which no ID has. */
function withoutVersion(pattern: string): string {
  return pattern.replace(/@\w[\w.-]*/, '').replace(/(?<=.)\/$/, '');
}

/** A resource's type and name. An AWS resource's ID has its account and region before them. */
function nameOf(id: string): string {
  return isAwsId(id) ? id.replace(/^.*?\/providers\//i, '') : shortId(id);
}

/** The name, type or namespace that a pattern's literal start misspells, or has too little or too much before. */
function likelyMeaning(literal: string, names: string[]): string | undefined {
  const starts = names.flatMap((name) =>
    name.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/')),
  );
  const wanted = literal.toLowerCase();
  if (wanted === '' || starts.some((start) => start.toLowerCase() === wanted)) return undefined;
  return [...new Set(starts)].find((start) => {
    const known = start.toLowerCase();
    return (
      known.endsWith(`/${wanted}`) || wanted.endsWith(`/${known}`) || distance(known, wanted) <= MOST_TYPOS
    );
  });
}
