import type { Agent } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import tar from 'tar-stream';
import { dig, digArray, digString, type Json } from '../../base/json/json.ts';
import { limitExceeded, type Limits, MIB } from '../../base/limits.ts';
import { memoryFile } from '../../base/source/memory-tree.ts';
import type { SourceFile } from '../../base/source/tree.ts';
import { maxReleaseBytes } from '../scan/bounds.ts';
import { type Address, AddressError, formatAddress, isAllowed, isPinned } from './address.ts';
import { accessKey, type Layer, RegistryClient } from './client.ts';
import type { Credential } from './credentials.ts';
import { RegistryError } from './error.ts';

export type ArtifactKind = 'module' | 'extension';

/** One rendering's use of registries. Within it, a tag means one thing. */
export interface RegistryAccess {
  credentials: Credential[];
  /** By address. Each module that is pulled is added, and one that is here already is not pulled. */
  modules: Map<string, SourceFile>;
}

export interface Pulled {
  /** As Bicep reads it from disk: ARM JSON, or an extension archive. */
  file: SourceFile;
  /** The registry is out, so this is what it gave last time. */
  isStale?: boolean;
}

export interface PullRequest {
  address: Address;
  kind: ArtifactKind;
  access: RegistryAccess;
  /** The caller has something else to use, so it need not wait for a registry that was out just now. */
  hasFallback: boolean;
}

export interface RegistryOptions {
  allowedRegistries: string[];
  limits: Limits;
  /** Makes the connections. By default they follow the proxy and CA variables. */
  registryAgent?: Agent;
}

interface Found {
  manifestDigest: string;
  layer: Layer;
}

/** What a registry last said of an address, to the bearer of certain credentials. */
interface Sighting {
  found?: Found;
  outage?: { error: RegistryError; until: number };
}

export const LAYER_TYPES: Record<ArtifactKind, string> = {
  module: 'application/vnd.ms.bicep.module.layer.v1+json',
  extension: 'application/vnd.ms.bicep.provider.layer.v1.tar+gzip',
};
const OUTAGE_PAUSE_MS = 60_000;
const CACHED_BYTES = 32 * MIB;
const CACHED_SIGHTINGS = 5000;

/**
 * Pulls modules and extensions, so that Bicep needs no network and no credential. Each rendering asks what
 * a tag means with its own credentials, which both notices a moved tag and guards the cache. A digest is asked for
 * only once with the same credentials.
 */
export class Registries {
  readonly #options: RegistryOptions;
  readonly #client: RegistryClient;
  readonly #layers = new LRUCache<string, SourceFile>({ maxSize: CACHED_BYTES });
  readonly #sightings = new LRUCache<string, Sighting>({ max: CACHED_SIGHTINGS });
  readonly #renderings = new WeakMap<
    RegistryAccess,
    { pulls: Map<string, Promise<Pulled>>; bytes: number }
  >();

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.#client = new RegistryClient(options.registryAgent);
  }

  allows(address: Address): boolean {
    return isAllowed(address, this.#options.allowedRegistries);
  }

  /** Throws an `AddressError` for what only a change can mend, and a `RegistryError` for what time can. */
  async pull(request: PullRequest, signal: AbortSignal): Promise<Pulled> {
    const { address, kind, access } = request;
    const name = formatAddress(address);
    if (!this.allows(address)) {
      const allowed = this.#options.allowedRegistries.join(', ') || 'none';
      throw new AddressError(
        `${name} is not in an allowed registry (${allowed}): add ${address.host} to --allowed-registries, or copy it into the source`,
      );
    }
    const rendering = this.#renderings.get(access) ?? { pulls: new Map<string, Promise<Pulled>>(), bytes: 0 };
    this.#renderings.set(access, rendering);
    const kept = kind === 'module' ? access.modules.get(name) : undefined;
    const key = `${kind} ${name}`;
    const pulling =
      rendering.pulls.get(key) ??
      (kept ? Promise.resolve({ file: kept }) : this.#pull(request, rendering, signal));
    rendering.pulls.set(key, pulling);
    const pulled = await pulling;
    if (kind === 'module') access.modules.set(name, pulled.file);
    return pulled;
  }

  close(): void {
    this.#client.close();
  }

  async #pull(request: PullRequest, total: { bytes: number }, signal: AbortSignal): Promise<Pulled> {
    const { address, kind, access, hasFallback } = request;
    const key = `${accessKey(address, access.credentials)} ${address.version} ${kind}`;
    const last = this.#sightings.get(key) ?? {};
    const earlier = last.found && this.#layers.get(layerKey(request, last.found.layer));
    if (last.outage && Date.now() < last.outage.until) {
      if (earlier) return { file: earlier, isStale: true };
      if (hasFallback) throw last.outage.error;
    }
    try {
      const found = await this.#find(request, last.found, signal);
      const { layer } = found;
      this.#checkSize(address, layer.size, (total.bytes += layer.size));
      const file =
        this.#layers.get(layerKey(request, layer)) ?? (await this.#download(request, layer, signal));
      this.#sightings.set(key, { found });
      return { file };
    } catch (error) {
      if (!(error instanceof RegistryError) || error.problem !== 'outage') {
        if (!signal.aborted) this.#sightings.delete(key);
        throw error;
      }
      this.#sightings.set(key, { ...last, outage: { error, until: Date.now() + OUTAGE_PAUSE_MS } });
      if (earlier) return { file: earlier, isStale: true };
      throw error;
    }
  }

  async #find(request: PullRequest, last: Found | undefined, signal: AbortSignal): Promise<Found> {
    const { address } = request;
    const { credentials } = request.access;
    if (last && isPinned(address)) return last;
    if (last && (await this.#client.manifestDigest(address, credentials, signal)) === last.manifestDigest)
      return last;
    const { digest, content } = await this.#client.manifest(address, credentials, signal);
    return { manifestDigest: digest, layer: layerOf(content, request) };
  }

  #checkSize(address: Address, size: number, total: number): void {
    const { limits } = this.#options;
    const name = formatAddress(address);
    if (size > limits.fileBytes) throw limitExceeded(name, limits, 'fileBytes', 'publish a smaller one');
    if (total > maxReleaseBytes(limits))
      throw limitExceeded(
        `with ${name}, the memory to compile the release`,
        limits,
        'compileBytes',
        'split it',
      );
  }

  async #download(request: PullRequest, layer: Layer, signal: AbortSignal): Promise<SourceFile> {
    const bytes = await this.#client.layer(request.address, layer, request.access.credentials, signal);
    const file = memoryFile(request.kind === 'module' ? bytes : await extensionArchive(bytes));
    this.#layers.set(layerKey(request, layer), file, { size: bytes.length + 1000 });
    return file;
  }
}

/** With the repository, since anyone can publish a manifest that names another's digest. */
function layerKey({ address, kind }: PullRequest, { digest }: Layer): string {
  return `${kind} ${address.host}/${address.repository}@${digest}`;
}

function layerOf(manifest: Json, { address, kind }: PullRequest): Layer {
  const layer = digArray(manifest, 'layers').find(
    (each) => digString(each, 'mediaType')?.toLowerCase() === LAYER_TYPES[kind],
  );
  const [digest = '', size] = [digString(layer, 'digest'), dig(layer, 'size')];
  if (/^sha256:[a-f\d]{64}$/.test(digest) && typeof size === 'number' && size >= 1) return { digest, size };
  if (digArray(manifest, 'manifests').length > 0)
    throw new AddressError(
      `${formatAddress(address)} is an index of several manifests: name the digest of the one that is the Bicep ${kind}`,
    );
  const command = kind === 'module' ? 'publish' : 'publish-extension';
  throw new AddressError(
    `${formatAddress(address)} is not a Bicep ${kind}: publish it with bicep ${command}`,
  );
}

/** On disk, an extension is an archive around the layer that a registry holds. */
async function extensionArchive(types: Buffer): Promise<Buffer> {
  const pack = tar.pack();
  pack.entry({ name: 'types.tgz', mtime: new Date(0) }, types);
  pack.finalize();
  return gzipSync(await buffer(pack), { level: 0 });
}
