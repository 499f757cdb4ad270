import ipaddr from 'ipaddr.js';
import { InputError, quote } from '../input-error.ts';
import { percentDecode, percentEncode } from './percent-encoding.ts';

/** The parts of RFC 3986, each optional one with its delimiter, so that joining them gives the text. */
export interface Uri {
  scheme: string;
  authority?: Authority;
  path: string;
  query: string;
  fragment: string;
}

interface Authority {
  user: string;
  host: string;
  port?: number;
}

// WHATWG's URL would be shorter, but it escapes differently from .NET and treats other schemes as opaque.
const REFERENCE = /^(?:([a-z][a-z\d+.-]*):)?(?:[/\\]{2}([^/\\?#]*))?([^?#]*)(\?[^#]*)?(#.*)?$/is;
const AUTHORITY = /^([^@]*@)?(\[[\da-f:.]+\]|[\p{L}\p{N}_.-]*)(?::(\d*))?$/iu;

const DEFAULT_PORTS = new Map([
  ['http', 80],
  ['https', 443],
  ['ws', 80],
  ['wss', 443],
  ['ftp', 21],
  ['ldap', 389],
  ['net.tcp', 808],
]);

function parseReference(text: string): Uri {
  const trimmed = text.replace(/^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g, '');
  const [, scheme = '', authority, path = '', query = '', fragment = ''] = REFERENCE.exec(trimmed) ?? [];
  // .NET takes one letter for a Windows drive.
  if (scheme.length === 1) throw new InputError(`${quote(text)} has no valid scheme`);
  return {
    scheme: scheme.toLowerCase(),
    authority: authority === undefined ? undefined : parseAuthority(authority),
    path: path.replaceAll('\\', '/'),
    query,
    fragment,
  };
}

function parseAuthority(text: string): Authority {
  const [, user = '', host, port] = AUTHORITY.exec(text) ?? [];
  if (host === undefined || Number(port) > 65535) throw new InputError('the URI has no valid host and port');
  return { user, host: canonicalHost(host), port: port ? Number(port) : undefined };
}

function canonicalHost(host: string): string {
  const address = host.replace(/^\[|\]$/g, '');
  if (ipaddr.IPv4.isValid(host)) return ipaddr.parse(host).toString();
  if (ipaddr.IPv6.isValid(address) && !address.includes('.')) return `[${ipaddr.parse(address).toString()}]`;
  if (/^\.|\.\./.test(host)) throw new InputError(`${quote(host)} is not a host name`);
  return host.toLowerCase();
}

export function parseAbsolute(text: string): Uri {
  const uri = parseReference(text);
  if (uri.scheme === '') throw new InputError(`${quote(text)} is not an absolute URI`);
  return normalize(uri);
}

/** An absolute URI that needs no escaping, as the base of `uri()` must be. */
export function parseWellFormed(text: string): Uri {
  const uri = parseAbsolute(text);
  const hasBrackets = /[[\]]/.test(text.replace(/\[[\da-f.]*:[\da-f:.]*\]/i, ''));
  if (hasBrackets || /[\0- "<>\\^`{|}\x7f]|%(?![\da-f]{2})/i.test(text.trim())) {
    throw new InputError(`${quote(text)} has characters that must be escaped`);
  }
  return uri;
}

/** Section 5.2 of RFC 3986, in which a reference may repeat the scheme of its base. */
export function resolve(base: Uri, text: string): Uri {
  const reference = parseReference(text);
  const scheme = reference.scheme || base.scheme;
  if (scheme !== base.scheme || reference.authority) return normalize({ ...reference, scheme });
  const { path, query, fragment } = reference;
  if (path + query + fragment === '') return base;
  if (path === '') return normalize({ ...base, query: query || base.query, fragment });
  const folder = path.startsWith('/') ? '' : base.path.slice(0, base.path.lastIndexOf('/') + 1);
  return normalize({ ...base, path: folder + path, query, fragment });
}

function normalize({ scheme, authority, path, query, fragment }: Uri): Uri {
  if (DEFAULT_PORTS.has(scheme) && !authority?.host) throw new InputError('the URI has no host');
  return {
    scheme,
    authority: authority && {
      ...authority,
      user: escape(authority.user),
      port: authority.port === DEFAULT_PORTS.get(scheme) ? undefined : authority.port,
    },
    path: authority ? removeDotSegments(escape(path)) : escape(path),
    query: escape(query),
    fragment: escape(fragment),
  };
}

/** Escapes what a URI cannot hold, and undoes the escapes that it does not need. */
function escape(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+|[^\w.~:/?#[\]@!$&'()*+,;=-]/giu, (match) => {
    if (match.length < 3) return percentEncode(match);
    const canonical = percentDecode(match.replace(/%[0-7]./g, (ascii) => keepUnlessPlain(ascii)));
    return canonical.replace(/[^\0-\x7f]+/g, percentEncode);
  });
}

/** Escapes the `%` itself, so that decoding gives the escape back. */
function keepUnlessPlain(escaped: string): string {
  return /[\w.~-]/.test(percentDecode(escaped)) ? escaped : `%25${escaped.slice(1)}`;
}

function removeDotSegments(path: string): string {
  const segments = path.split('/').slice(1);
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === '..') kept.pop();
    else if (segment !== '.') kept.push(segment);
  }
  if (/\/\.\.?$/.test(path)) kept.push('');
  return `/${kept.join('/')}`;
}

export function formatUri({ scheme, authority, path, query, fragment }: Uri): string {
  const port = authority?.port === undefined ? '' : `:${authority.port}`;
  return `${scheme}:${authority ? `//${authority.user}${authority.host}${port}` : ''}${path}${query}${fragment}`;
}
