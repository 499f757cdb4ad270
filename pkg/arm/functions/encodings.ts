import { isNumber } from './arguments.ts';
import type { BuiltIns } from './built-in.ts';
import { InputError, quote } from './input-error.ts';
import { parseLenientJson } from './dotnet/lenient-json.ts';
import { formatNumber } from './dotnet/number-format.ts';
import { formDecode, percentEncode } from './dotnet/percent-encoding.ts';
import { toText } from './to-text.ts';

function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}

function fromBase64(text: string): string {
  const compact = text.replace(/[ \t\r\n]/g, '');
  if (compact.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(compact)) {
    throw new InputError('the text is not base64');
  }
  return Buffer.from(compact, 'base64').toString();
}

function fromDataUri(uri: string): string {
  const [, header, data = ''] = /^data:([^,]*),(.*)$/is.exec(uri) ?? [];
  if (header === undefined) throw new InputError('the text is not a data URI');
  const charset = /;charset=([^;]*)/i.exec(header)?.[1];
  if (charset !== undefined && !/^utf-?8$/i.test(charset)) {
    throw new InputError(`the charset must be UTF-8, not ${quote(charset)}`);
  }
  return /;base64$/i.test(header) ? fromBase64(data) : formDecode(data);
}

export const encodingFunctions: BuiltIns = {
  json: { arity: [1, 1], run: (args) => parseLenientJson(args.string(0), args.budget) },
  base64: { arity: [1, 1], run: (args) => toBase64(args.string(0)) },
  base64ToString: { arity: [1, 1], run: (args) => fromBase64(args.string(0)) },
  base64ToJson: { arity: [1, 1], run: (args) => parseLenientJson(fromBase64(args.string(0)), args.budget) },
  uriComponent: { arity: [1, 1], run: (args) => percentEncode(args.string(0)) },
  uriComponentToString: { arity: [1, 1], run: (args) => formDecode(args.string(0)) },
  dataUriToString: { arity: [1, 1], run: (args) => fromDataUri(args.string(0)) },
  dataUri: {
    arity: [1, 1],
    run(args) {
      const value = args.value(0);
      const text = isNumber(value) ? formatNumber(value, '') : toText(value);
      const type = typeof value === 'string' ? 'text/plain' : 'application/json';
      return `data:${type};charset=utf-8;base64,${toBase64(text)}`;
    },
  },
};
