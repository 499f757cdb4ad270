// The ranges of a source's `ref.semver`. They are not npm's: they have commas and `!=`, and a prerelease anywhere in
// a range admits the prereleases of every version, as in `>=1.0.0-0`.

interface Version {
  /** In a range, it ends before the first wildcard. */
  numbers: number[];
  prerelease: string[];
}

const SUFFIX = String.raw`(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?`;
const NUMBER = String.raw`(?:0|[1-9]\d*)`;
const TAG = new RegExp(String.raw`^v?(${NUMBER}\.${NUMBER}\.${NUMBER})${SUFFIX}$`);
const TERM = new RegExp(
  String.raw`^(!=|>=|=>|<=|=<|~>|[=<>~^]?)v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})${SUFFIX}$`,
);

/** The tag that Flux would choose. It throws if there is none. */
export function newestTag(tags: string[], range: string): string {
  const alternatives = range.split('||').map((text) => parseAlternative(text, range));
  const versions = tags.flatMap((tag) => {
    const [, numbers, prerelease] = TAG.exec(tag) ?? [];
    return numbers === undefined ? [] : { tag, ...versionOf(numbers, prerelease) };
  });
  const newest = versions
    .filter((version) => alternatives.some((admits) => admits(version)))
    .sort(compare)
    .at(-1);
  if (newest === undefined) throw new Error(`no tag is in the range ${JSON.stringify(range)}`);
  return newest.tag;
}

function parseAlternative(text: string, range: string): (version: Version) => boolean {
  const terms = text
    .replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2')
    .replace(/([=<>~^])\s+/g, '$1')
    .trim()
    .split(/[\s,]+/)
    .map((term) => {
      const [, operator = '', numbers, prerelease] = TERM.exec(term) ?? [];
      if (numbers === undefined) throw new Error(`${JSON.stringify(range)} is not a range of versions`);
      return { operator, bound: versionOf(numbers, prerelease) };
    });
  const admitsPrereleases = terms.some(({ bound }) => bound.prerelease.length > 0);
  return (version) =>
    (admitsPrereleases || version.prerelease.length === 0) &&
    terms.every(({ operator, bound }) => satisfies(version, operator, bound));
}

function versionOf(numbers: string, prerelease: string | undefined): Version {
  const known = numbers.replace(/[xX*].*/, '').match(/\d+/g) ?? [];
  return { numbers: known.map(Number), prerelease: prerelease?.split('.') ?? [] };
}

function satisfies(version: Version, operator: string, bound: Version): boolean {
  const shares = (count: number): boolean =>
    bound.numbers.slice(0, count).every((number, index) => number === version.numbers[index]);
  const order = compare(version, bound);
  const isWithin = bound.numbers.length < 3 ? shares(3) : order === 0;
  switch (operator) {
    case '!=':
      return !isWithin;
    case '>':
      return order > 0 && !isWithin;
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '<=':
    case '=<':
      return order <= 0 || isWithin;
    case '~':
    case '~>':
      return order >= 0 && (shares(2) || bound.numbers.join('.') === '0.0.0');
    case '^':
      return order >= 0 && shares(bound.numbers.findIndex((number) => number > 0) + 1 || 3);
    default:
      return order >= 0 && isWithin;
  }
}

function compare(a: Version, b: Version): number {
  for (const index of [0, 1, 2]) {
    const difference = (a.numbers[index] ?? 0) - (b.numbers[index] ?? 0);
    if (difference !== 0) return difference;
  }
  // A release comes after its prereleases.
  if (a.prerelease.length === 0 || b.prerelease.length === 0)
    return b.prerelease.length - a.prerelease.length;
  for (const [index, one] of a.prerelease.entries()) {
    const other = b.prerelease[index];
    if (other === undefined || one === other) continue;
    const [isNumber, isOtherNumber] = [/^\d+$/.test(one), /^\d+$/.test(other)];
    if (isNumber && isOtherNumber) return Number(one) - Number(other);
    return isNumber || (!isOtherNumber && one < other) ? -1 : 1;
  }
  return a.prerelease.length - b.prerelease.length;
}
