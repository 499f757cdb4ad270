import { dig, digString, isJsonObject, type Json } from '../../base/json/json.ts';
import { DOCKER_HUB_HOSTS, isWithin, normalHost } from './address.ts';

/** One entry of a Docker config. */
export interface Credential {
  host: string;
  /** The repositories that it is for. Empty for all. */
  path: string;
  username: string;
  password: string;
  /** An OAuth 2 refresh token, as `az acr login` leaves it. */
  identityToken?: string;
}

/** Undefined for text that is not a Docker config. It never throws, since a parser's error quotes the text. */
export function parseDockerConfig(text: string): Credential[] | undefined {
  let auths: Json | undefined;
  try {
    auths = dig(JSON.parse(text) as Json, 'auths');
  } catch {
    return undefined;
  }
  if (!isJsonObject(auths)) return undefined;
  return Object.entries(auths).flatMap(([key, entry]): Credential[] => {
    const [, written = '', path = ''] =
      /^(?:https?:\/\/)?([^/]*)\/?(?:v[12](?:\/|$))?(.*?)\/?$/s.exec(key) ?? [];
    const host = normalHost(written);
    const [user = '', ...rest] = Buffer.from(digString(entry, 'auth') ?? '', 'base64')
      .toString()
      .trim()
      .split(':');
    const field = (name: string): string => digString(entry, name) ?? '';
    const [username, password] = [field('username') || user, field('password') || rest.join(':')];
    const identityToken = field('identitytoken') || undefined;
    return host && (password || identityToken) ? [{ host, path, username, password, identityToken }] : [];
  });
}

/** The most specific one. */
export function credentialFor(
  credentials: Credential[],
  host: string,
  repository: string,
): Credential | undefined {
  // Docker Hub serves from one host, and `docker login` records another.
  const hosts: readonly string[] = host === DOCKER_HUB.registry ? DOCKER_HUB_HOSTS : [host];
  return credentials
    .filter((each) => hosts.includes(each.host) && isWithin(repository, each.path))
    .sort((a, b) => b.path.length - a.path.length)[0];
}

const DOCKER_HUB = { registry: DOCKER_HUB_HOSTS[0], realm: 'auth.docker.io' };

/** A registry names its own token service, which must not be a way to send a password anywhere else. */
export function credentialForRealm(
  credentials: Credential[],
  { host, repository }: { host: string; repository: string },
  realm: string,
): Credential | undefined {
  const own = credentialFor(credentials, host, repository);
  if (realm === host || (host === DOCKER_HUB.registry && realm === DOCKER_HUB.realm)) return own;
  // Otherwise any registry could name another's token service, and be handed a token for it.
  const listed = credentialFor(credentials, realm, repository);
  return listed?.password === own?.password && listed?.identityToken === own?.identityToken ? own : undefined;
}

export function basicToken({ username, password }: Credential): string {
  return Buffer.from(`${username}:${password}`).toString('base64');
}

/** Each form in which a message could hold them. */
export function secretsOf(credentials: Credential[]): string[] {
  return credentials
    .flatMap((each) => [each.password, basicToken(each), each.identityToken ?? ''])
    .filter((text) => text !== '');
}
