export type Labels = Record<string, string> | undefined;

export interface LabelSelector {
  text: string;
  keys: string[];
  matches(labels: Labels): boolean;
}

const KEY = String.raw`[\w./-]+`;
const PRESENCE = new RegExp(String.raw`^(!?)\s*(${KEY})$`);
const EQUALITY = new RegExp(String.raw`^(${KEY})\s*(!=|==?)\s*([\w.-]*)$`);
const MEMBERSHIP = new RegExp(String.raw`^(${KEY})\s+(notin|in)\s*\(([\w.,\s-]*)\)$`);

/** Kubernetes's syntax, as in `tier=web,shard notin (a, b),!legacy`. The empty one matches everything. */
export function parseLabelSelector(text: string): LabelSelector {
  const requirements = (text.trim() === '' ? [] : text.split(/,(?![^(]*\))/)).map((part) =>
    parseRequirement(part.trim()),
  );
  return {
    text,
    keys: requirements.map(({ key }) => key),
    matches: (labels = {}) =>
      requirements.every(({ key, holds }) => holds(Object.hasOwn(labels, key) ? labels[key] : undefined)),
  };
}

function parseRequirement(text: string): { key: string; holds: (value: string | undefined) => boolean } {
  const [, not, present] = PRESENCE.exec(text) ?? [];
  if (present) return { key: present, holds: (value) => (value === undefined) === (not === '!') };
  const [, key, operator = '', list = ''] = EQUALITY.exec(text) ?? MEMBERSHIP.exec(text) ?? [];
  if (key === undefined)
    throw new Error(`"${text}" is no label selector: write it like key=value, key in (a,b) or !key`);
  const [values, isNegated] = [
    list.split(',').map((each) => each.trim()),
    ['!=', 'notin'].includes(operator),
  ];
  return { key, holds: (value) => (value !== undefined && values.includes(value)) !== isNegated };
}
