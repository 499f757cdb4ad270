import type { Call, Expression } from './parse.ts';

/** What Bicep makes of `items[n].?` where the loop has a condition: `if(<condition>, reference(<item>), null())`. */
export interface LoopGuard {
  /** The symbolic name of the loop. */
  loop: string;
  condition: Expression;
  /** Gives `items[n]`. */
  item: Expression;
}

export function asLoopGuard({ name, args }: Call): LoopGuard | undefined {
  if (name !== 'if') return undefined;
  const [condition, read, otherwise] = args;
  if (condition === undefined || read?.kind !== 'call' || !isCall(otherwise, 'null')) return undefined;
  const [item] = read.args;
  if (!isCall(item, 'format')) return undefined;
  const [pattern] = item.args;
  const loop = pattern?.kind === 'literal' ? /^(.+)\[\{0\}\]$/.exec(String(pattern.value))?.[1] : undefined;
  return loop === undefined ? undefined : { loop, condition, item };
}

function isCall(expression: Expression | undefined, name: string): expression is Call {
  return expression?.kind === 'call' && expression.name === name;
}
