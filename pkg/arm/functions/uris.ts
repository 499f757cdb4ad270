import type { Budget } from '../budget.ts';
import type { ValueObject } from '../value.ts';
import type { BuiltIns } from './built-in.ts';
import { InputError } from './input-error.ts';
import { findKey } from './dotnet/letter-case.ts';
import { BYTES_PER_PARSED_CHARACTER } from './long-text.ts';
import { percentEncode } from './dotnet/percent-encoding.ts';
import { scalarText } from './to-text.ts';
import { formatUri, parseAbsolute, parseWellFormed, resolve } from './dotnet/uri-reference.ts';

function buildUri(components: ValueObject, budget: Budget): string {
  budget.allocate(BYTES_PER_PARSED_CHARACTER * budget.measure(components).size);
  const part = (name: string): string => scalarText(components[findKey(components, name) ?? name] ?? '');
  if (!part('scheme') || !part('host')) throw new InputError('it needs a scheme and a host');
  const port = part('port') && `:${part('port')}`;
  const path = part('path').replace(/^\//, '').replace(/[?#]/g, percentEncode);
  const query = part('query') && `?${part('query').replace(/^\?/, '').replace(/#/g, percentEncode)}`;
  return formatUri(parseAbsolute(`${part('scheme')}://${part('host')}${port}/${path}${query}`));
}

export const uriFunctions: BuiltIns = {
  uri: {
    arity: [2, 2],
    parsesText: true,
    run: (args) => formatUri(resolve(parseWellFormed(args.string(0)), args.string(1))),
  },
  buildUri: { arity: [1, 1], run: (args) => buildUri(args.object(0), args.budget) },
  parseUri: {
    arity: [1, 1],
    parsesText: true,
    run(args) {
      const { scheme, authority, path, query } = parseAbsolute(args.string(0));
      return { scheme, host: authority?.host ?? '', port: authority?.port ?? null, path, query };
    },
  },
};
