import { dig, digString, type JsonObject } from '../../base/json/json.ts';

/** Where a module or extension is published. */
export interface Address {
  /** In lower case, with its port unless that is 443. */
  host: string;
  repository: string;
  /** A tag or a digest. */
  version: string;
  /** Only for the registry of a Flux source that says `insecure`. */
  isPlainHttp?: boolean;
}

/** What is wrong with a reference, and the remedy. */
export class AddressError extends Error {}

export const RADIUS_REGISTRY = 'biceptypes.azurecr.io';

/** The types that the image holds, and that `extension radius` means without a config. */
export const RADIUS_TYPES = `br:${RADIUS_REGISTRY}/radius:0.60`;

/** Docker Hub has three names, and only the first answers as a registry. */
export const DOCKER_HUB_HOSTS = ['registry-1.docker.io', 'index.docker.io', 'docker.io'] as const;

/** Radius's types, Radius's recipes and Bicep's public modules. */
export const PUBLIC_REGISTRIES = [RADIUS_REGISTRY, 'ghcr.io/radius-project', 'mcr.microsoft.com/bicep'];

const PUBLIC_ALIAS = { registry: 'mcr.microsoft.com', modulePath: 'bicep' };

// Strict, so that nothing in an address can mean something else in a URL.
const HOST = String.raw`(?:[a-zA-Z\d][a-zA-Z\d.-]*|\[[a-fA-F\d:]+\])(?::\d{1,5})?`;
const PATH = String.raw`[a-z\d]+(?:(?:[./]|__?|-+)[a-z\d]+)*`;
const ADDRESS = new RegExp(String.raw`^(${HOST})/(${PATH})(?::(\w[\w.-]{0,127})|@(sha256:[a-f\d]{64}))$`);
const ALLOWED = new RegExp(String.raw`^(?:\*|(\*\.)?(${HOST})(?:/(${PATH}))?/?)$`);

export function isRegistryReference(reference: string): boolean {
  return /^br[:/]/.test(reference);
}

/** Reads `br:host/path:tag`, or `br/alias:path:tag` with the aliases of a config. */
export function parseAddress(reference: string, settings: JsonObject | undefined): Address {
  const [, alias, rest = ''] = /^br(?:\/([^:]*))?:(.*)$/s.exec(reference) ?? [];
  const full = alias === undefined ? rest : `${expandAlias(alias, settings)}/${rest}`;
  const [, written = '', repository = '', tag, digest = ''] = ADDRESS.exec(full) ?? [];
  const host = normalHost(written);
  if (host !== undefined) return { host, repository, version: tag ?? digest };
  throw new AddressError(
    'this is not the address of a module or extension: write br:<registry>/<path in lower case>:<tag>',
  );
}

function expandAlias(name: string, settings: JsonObject | undefined): string {
  const alias = dig(settings, 'moduleAliases', 'br', name);
  const initial = name === 'public' ? PUBLIC_ALIAS : undefined;
  const registry = digString(alias, 'registry') ?? initial?.registry;
  const modulePath = digString(alias, 'modulePath') ?? initial?.modulePath;
  if (registry !== undefined) return modulePath ? `${registry}/${modulePath}` : registry;
  throw new AddressError(
    `the alias ${JSON.stringify(name)} has no registry: add it to moduleAliases.br in bicepconfig.json`,
  );
}

/** As a connection would understand it. */
export function normalHost(host: string): string | undefined {
  return URL.parse(`https://${host}`)?.host;
}

/** Where the registry's API has it. */
export function servedAt(address: Address): Address {
  const { host, repository } = address;
  if (!DOCKER_HUB_HOSTS.some((each) => each === host)) return address;
  return {
    ...address,
    host: DOCKER_HUB_HOSTS[0],
    repository: repository.includes('/') ? repository : `library/${repository}`,
  };
}

export function isPinned({ version }: Address): boolean {
  return version.includes(':');
}

export function formatAddress(address: Address): string {
  const { host, repository, version } = address;
  return `br:${host}/${repository}${isPinned(address) ? '@' : ':'}${version}`;
}

/** Reads a list such as `ghcr.io/team,*.azurecr.io`. */
export function parseAllowList(text: string): string[] {
  const entries = text.split(/[\s,]+/).filter((entry) => entry !== '');
  const wrong = entries.find((entry) => !ALLOWED.test(entry));
  if (wrong === undefined) return entries;
  throw new AddressError(
    `${JSON.stringify(wrong)} is not a registry. Write host, host:port, host/path, *.domain or *.`,
  );
}

export function isAllowed({ host, repository }: Address, allowList: string[]): boolean {
  return allowList.some((entry) => {
    const [, wildcard, written = '', path = ''] = ALLOWED.exec(entry) ?? [];
    const allowed = normalHost(written);
    if (allowed === undefined) return entry === '*';
    return (wildcard ? host.endsWith(`.${allowed}`) : host === allowed) && isWithin(repository, path);
  });
}

export function isWithin(repository: string, path: string): boolean {
  return path === '' || `${repository}/`.startsWith(`${path}/`);
}
