import { stringifyJson } from '../../base/json/json.ts';
import { type Access, callsIn } from './parse.ts';

const keys = new WeakMap<Access, string | undefined>();

/**
 * Bicep writes each use of a loop's item as `source[copyIndex()]`, so a loop would evaluate its whole source
 * again for every item. This gives the same key for the same source, if no item can change that.
 */
export function loopSourceKey(access: Access): string | undefined {
  if (!keys.has(access)) {
    const { target, path } = access;
    const isItem = path.some((key) => key.kind === 'call' && key.name.toLowerCase() === 'copyindex');
    const isShared = isItem && !callsIn(target).some((name) => /^(copyIndex|newGuid)$/i.test(name));
    keys.set(access, isShared ? stringifyJson(target) : undefined);
  }
  return keys.get(access);
}
