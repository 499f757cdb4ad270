import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { asFailure, Failure } from '../base/failure.ts';
import type { Limits } from '../base/limits.ts';
import { errorMessage } from '../base/thrown.ts';
import { type Backoff, backoffDelay, sleep, unlessAborted, withDeadline } from '../base/time.ts';
import type { FileTree } from '../base/source/tree.ts';
import { download, NotServed } from './download.ts';
import type { Artifact } from './sources.ts';
import { unpack, type Unpacked } from './unpack.ts';

export interface ArtifactCacheOptions {
  folder: string;
  /** Bounds on what is kept while nobody uses it: bytes on disk, and index entries in memory. */
  maxBytes: number;
  maxFiles: number;
  limits: Limits;
  /** How often a download is repeated before its callers hear that it has failed. */
  retries?: number;
  /** Ends downloads, which no single caller owns. */
  signal: AbortSignal;
  onLookup?: (hit: boolean) => void;
}

/** An artifact that stays readable until the lease is disposed of. */
export interface ArtifactLease extends Disposable {
  tree: FileTree;
}

interface Entry {
  store: string;
  unpacked: Promise<Unpacked>;
  bytes: number;
  fileCount: number;
  leases: number;
  /** Those whose latest artifact it is. */
  sources: Set<string>;
  isSuperseded?: boolean;
}

const DOWNLOAD_TIMEOUT_MS = 300_000;
const RETRY_BACKOFF: Backoff = { minMs: 250, maxMs: 30_000 };

/** Downloads each digest once. It forgets what its sources have left behind and, over its bounds, the least recently used. */
export class ArtifactCache {
  readonly #options: ArtifactCacheOptions;
  /** In order of last use. */
  readonly #entries = new Map<string, Entry>();
  readonly #latest = new Map<string, Entry>();
  #bytes = 0;
  #fileCount = 0;
  #stores = 0;

  constructor(options: ArtifactCacheOptions) {
    this.#options = options;
  }

  /** `scope` names who vouches for the digest: knowing one must not open another tenant's files. */
  async open(
    scope: string,
    artifact: Artifact,
    signal: AbortSignal,
    source?: string,
  ): Promise<ArtifactLease> {
    const key = `${scope}/${artifact.digest}`;
    this.#options.onLookup?.(this.#entries.has(key));
    const entry = this.#entries.get(key) ?? this.#fetch(key, artifact);
    this.#entries.delete(key);
    this.#entries.set(key, entry);

    entry.leases++;
    if (source !== undefined) this.#moveOn(source, entry);
    let isHeld = true;
    const release = (): void => {
      if (!isHeld) return;
      isHeld = false;
      entry.leases--;
      this.#evict();
    };
    try {
      return { tree: (await unlessAborted(entry.unpacked, signal)).tree, [Symbol.dispose]: release };
    } catch (error) {
      release();
      throw error;
    }
  }

  #moveOn(source: string, entry: Entry): void {
    const earlier = this.#latest.get(source);
    earlier?.sources.delete(source);
    if (earlier?.sources.size === 0) earlier.isSuperseded = true;
    entry.sources.add(source);
    entry.isSuperseded = false;
    this.#latest.set(source, entry);
  }

  #fetch(key: string, artifact: Artifact): Entry {
    const { folder, limits } = this.#options;
    const store = join(folder, `artifact-${this.#stores++}`);
    const archive = `${store}.tar.gz`;
    const unpacked = withDeadline(DOWNLOAD_TIMEOUT_MS, this.#options.signal, async (signal) => {
      await this.#download(artifact, archive, signal);
      return unpack(archive, store, limits, signal);
    }).catch((error: unknown) => {
      if (error instanceof Failure) throw error;
      throw new NotServed('failed', `its artifact could not be downloaded: ${errorMessage(error)}`);
    });
    // The download holds a lease of its own, in case every caller gives up on it.
    const entry: Entry = { store, unpacked, bytes: 0, fileCount: 0, leases: 1, sources: new Set() };
    void unpacked
      .then(
        ({ bytes, fileCount }) => this.#weigh(entry, bytes, fileCount + 1),
        (error: unknown) => {
          remove(store);
          // The same bytes would stall again, so only that verdict is remembered.
          if (asFailure(error).kind === 'stalled') this.#weigh(entry, 0, 1);
          else this.#forget(key, entry);
        },
      )
      .finally(() => {
        remove(archive);
        entry.leases--;
        this.#evict();
      });
    return entry;
  }

  async #download(artifact: Artifact, archive: string, signal: AbortSignal): Promise<void> {
    const { limits, retries = 0 } = this.#options;
    for (let failures = 0; ; failures++) {
      try {
        await download(artifact, archive, limits.artifactBytes, signal);
        return;
      } catch (error) {
        if (failures >= retries || !isOutage(error)) throw error;
      }
      await sleep(backoffDelay(RETRY_BACKOFF, failures), signal);
    }
  }

  #weigh(entry: Entry, bytes: number, fileCount: number): void {
    this.#bytes += bytes - entry.bytes;
    this.#fileCount += fileCount - entry.fileCount;
    Object.assign(entry, { bytes, fileCount });
  }

  #evict(): void {
    for (const [key, entry] of this.#entries) {
      const isFull = this.#bytes > this.#options.maxBytes || this.#fileCount > this.#options.maxFiles;
      if (entry.leases > 0 || !(isFull || entry.isSuperseded)) continue;
      this.#forget(key, entry);
      remove(entry.store);
    }
  }

  #forget(key: string, entry: Entry): void {
    this.#entries.delete(key);
    this.#weigh(entry, 0, 0);
    for (const source of entry.sources) this.#latest.delete(source);
  }
}

/** A 404 is no outage, since an artifact that has been replaced never comes back. */
function isOutage(error: unknown): boolean {
  return error instanceof NotServed ? error.kind === 'failed' : !(error instanceof Failure);
}

function remove(file: string): void {
  // The whole folder goes at shutdown, so a failure here loses nothing.
  rm(file, { force: true }).catch(() => undefined);
}
