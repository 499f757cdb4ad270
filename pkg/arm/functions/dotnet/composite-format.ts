import type { Budget } from '../../budget.ts';
import type { Value } from '../../value.ts';
import { isNumber } from '../arguments.ts';
import { InputError } from '../input-error.ts';
import { BYTES_PER_PARSED_CHARACTER } from '../long-text.ts';
import { formatNumber } from './number-format.ts';
import { toText } from '../to-text.ts';

/** An escaped brace, `{index,alignment:format}`, or a stray brace. */
const ITEM = /\{\{|\}\}|\{(\d+) *(?:, *(-?\d+) *)?(?::([^{}]*))?\}|[{}]/g;

/** .NET's `String.Format`. */
export function formatComposite(pattern: string, values: Value[], budget: Budget): string {
  budget.allocate(BYTES_PER_PARSED_CHARACTER * pattern.length);
  let length = 0;
  return pattern.replace(ITEM, (item, index?: string, alignment?: string, format?: string) => {
    if (index === undefined) {
      if (item.length === 1) throw new InputError(`the format has an unmatched '${item}'`);
      return item.charAt(0);
    }
    const value = values[Number(index)];
    if (value === undefined) throw new InputError(`the format refers to {${index}}, which is not given`);
    // A precision, as in `D9`, is a length too.
    budget.checkLength(Number(/^[a-z](\d+)$/i.exec(format ?? '')?.[1] ?? 0));
    const text = formatValue(value, format ?? '');
    const width = Number(alignment ?? 0);
    length += Math.max(text.length, Math.abs(width));
    budget.checkLength(length);
    return width < 0 ? text.padEnd(-width) : text.padStart(width);
  });
}

function formatValue(value: Value, format: string): string {
  if (value === null) return '';
  if (isNumber(value)) return formatNumber(value, format);
  return typeof value === 'object' ? toText(value).replaceAll('"', "'") : toText(value);
}
