// Which releases a policy selects, and which resources one of its rules is about.
import picomatch from 'picomatch';
import type { PolicySpec } from '../../api/policy.ts';
import type { Subject } from '../../pkg/deploy/access/admission.ts';
import type { Labels } from '../../pkg/kube/label-selector.ts';
import { parseObjectId } from '../../pkg/kube/object-id.ts';
import { retains } from '../retain.ts';

export type Matcher = (subject: Subject) => boolean;

/** A resource whose name or type is not known yet matches if it could. */
export function matcherOf(patterns: string[] | undefined): Matcher {
  if (patterns === undefined) return () => true;
  const isMatch = retains(patterns);
  const starts = patterns.map((pattern) =>
    `${picomatch.scan(pattern).base.replace(/@.*/, '')}/`.toLowerCase(),
  );
  const couldMatch = (type: string): boolean =>
    starts.some((start) => start === '/' || start.startsWith(type) || type.startsWith(start));
  return ({ id, type, name }) => {
    const object = id === undefined ? undefined : parseObjectId(id);
    // With its API group an object has three parts like any other resource, so that `*/*/*` covers it.
    if (object && isMatch(`${object.group}/${object.kind}/${object.name}`)) return true;
    if (id !== undefined) return isMatch(id);
    if (type === undefined) return true;
    if (name !== undefined) return isMatch(`${type}/${name}`);
    return [type, type.replace(/^.*\//, '')].some((each) => couldMatch(`${each}/`.toLowerCase()));
  };
}

/** Radius ignores the letter case of a group's name. */
export function groupMatcherOf({ groups }: PolicySpec): (group: string) => boolean {
  return groups === undefined ? () => true : picomatch(groups, { flags: 'is', dot: true });
}

export function selectsNamespace({ namespaceSelector = {} }: PolicySpec, labels: Labels = {}): boolean {
  const { matchLabels = {}, matchExpressions = [] } = namespaceSelector;
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(matchLabels).every(([key, value]) => valueOf(key) === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = valueOf(key);
      const isMet = value !== undefined && (operator.includes('Exist') || (values ?? []).includes(value));
      return isMet === (operator === 'In' || operator === 'Exists');
    })
  );
}
