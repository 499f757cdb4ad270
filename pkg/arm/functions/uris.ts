import type { Budget } from '../budget.ts';
import type { Value, ValueObject } from '../value.ts';
import type { BuiltIns } from './built-in.ts';
import { InputError, kindOf } from './input-error.ts';
import { findKey } from './dotnet/letter-case.ts';
import { BYTES_PER_PARSED_CHARACTER } from './long-text.ts';
import { percentDecode, percentEncode } from './dotnet/percent-encoding.ts';
import { formatUri, parseAbsolute, parseWellFormed, resolve, type Uri } from './dotnet/uri-reference.ts';

/** .NET's FTP addresses have no query, so a question mark is a part of the path. */
function withoutFtpQuery(uri: Uri): Uri {
  return uri.scheme === 'ftp'
    ? { ...uri, path: uri.path + uri.query.replaceAll('?', '%3F'), query: '' }
    : uri;
}

function parseUri(text: string): ValueObject {
  const { scheme, authority, path, query } = withoutFtpQuery(parseAbsolute(text));
  if (scheme === 'file' && authority && (authority.user !== '' || authority.port !== undefined))
    throw new InputError('a file URI has no user or port');
  return {
    scheme,
    host: authority?.host ?? '',
    port: authority?.port ?? null,
    ...(path !== '' && path !== '/' && { path }),
    ...(query !== '' && { query }),
  };
}

/** As .NET shows a URI to people: only what would change its meaning stays escaped. */
function unescaped(text: string): string {
  return text.replace(/(?:%(?![23]f|2[35]|5c)[\da-f]{2})+/gi, percentDecode);
}

function buildUri(components: ValueObject, budget: Budget): string {
  budget.allocate(BYTES_PER_PARSED_CHARACTER * budget.measure(components).size);
  const member = (name: string): Value | undefined => components[findKey(components, name) ?? name];
  const text = (name: string): string => {
    const value = member(name);
    if (value === undefined || typeof value === 'string') return value ?? '';
    throw new InputError(`its ${name} must be a string, not ${kindOf(value)}`);
  };
  const [scheme = ''] = text('scheme').split(':');
  if (!scheme || !text('host')) throw new InputError('it needs a scheme and a host');
  const port = member('port') ?? -1;
  if (typeof port !== 'number') throw new InputError(`its port must be an integer, not ${kindOf(port)}`);
  const authority = port === -1 ? text('host') : `${text('host')}:${port}`;
  const path = text('path').replace(/^\//, '').replace(/[?#]/g, percentEncode);
  const query = text('query') && `?${text('query').replace(/^\?/, '')}`;
  const uri = withoutFtpQuery(parseAbsolute(`${scheme}://${authority}/${path}${query}`));
  return formatUri({ ...uri, path: unescaped(uri.path), query: unescaped(uri.query) });
}

export const uriFunctions: BuiltIns = {
  uri: {
    arity: [2, 2],
    parsesText: true,
    run: (args) => formatUri(resolve(parseWellFormed(args.string(0)), args.string(1))),
  },
  buildUri: { arity: [1, 1], run: (args) => buildUri(args.object(0), args.budget) },
  parseUri: { arity: [1, 1], parsesText: true, run: (args) => parseUri(args.string(0)) },
};
