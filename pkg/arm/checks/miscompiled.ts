import { isDeepStrictEqual } from 'node:util';
import type { EnclosingScope } from '../enclosing-scope.ts';
import { EvaluationError } from '../expression/errors.ts';
import type { LoopGuard } from '../expression/loop-guard.ts';
import { type Expression, parseTemplateString } from '../expression/parse.ts';
import { Unknown, reveal, type Value } from '../value.ts';

/**
 * Bicep copies a loop's condition into the guard as it is, so the guard tests the item at the index of
 * the loop that it stands in, and not the item that is read. It is refused where the two answers differ.
 */
export function checkLoopGuard(
  scope: EnclosingScope,
  { loop, condition, item }: LoopGuard,
  valueOf: (expression: Expression) => Value,
): void {
  const declared = scope.definitions.get(loop)?.condition;
  if (typeof declared !== 'string' || !isDeepStrictEqual(parseTemplateString(declared), condition)) return;
  const [passes, symbol] = [valueOf(condition), valueOf(item)];
  const instance = typeof symbol === 'string' ? scope.find(symbol) : undefined;
  if (passes instanceof Unknown || instance === undefined || instance instanceof Unknown) return;
  const isIncluded = instance.isIncluded();
  if (isIncluded instanceof Unknown || isIncluded === reveal(passes)) return;
  throw new EvaluationError(
    `for ${loop}[…].? Bicep tests the condition of the wrong item: write that item's condition yourself, as in <condition> ? ${loop}[…]!.… : null`,
  );
}
