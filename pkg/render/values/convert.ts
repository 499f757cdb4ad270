import { parseExactJson } from '../../base/json/exact.ts';
import { integer, type Json } from '../../base/json/json.ts';

/**
 * Reads text from a Secret, a ConfigMap or a command line as a value of the declared type.
 * Text that does not fit stays text, and the type check then says so.
 */
export function convertText(text: string, type: string | undefined): Json {
  // Files and `echo` add a newline, which only a string can mean to have.
  const trimmed = text.trim();
  switch (type) {
    case 'int':
      return /^[+-]?\d{1,30}$/.test(trimmed) ? integer(BigInt(trimmed)) : text;
    case 'bool':
      return /^(true|false)$/i.test(trimmed) ? trimmed.toLowerCase() === 'true' : text;
    case 'object':
    case 'array':
      try {
        return parseExactJson(trimmed);
      } catch {
        return text;
      }
    default:
      return text;
  }
}
