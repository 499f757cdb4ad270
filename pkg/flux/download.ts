import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { blake3 } from '@noble/hashes/blake3.js';
import fetch from 'node-fetch';
import { failed, Failure } from '../base/failure.ts';
import { limitExceeded, LIMITS } from '../base/limits.ts';
import type { Artifact } from './sources.ts';

export const SHRINK_ARTIFACT = "leave files out with the source's spec.ignore or a .sourceignore file";

/** The artifact is not to be had just now, as while source-controller restarts. */
export class NotServed extends Failure {
  constructor(kind: 'failed' | 'waiting', message: string) {
    super(kind, 'ArtifactFailed', message);
  }
}

interface Hasher {
  update(chunk: Buffer): unknown;
  digest(): Uint8Array;
}

/** Streams the artifact into `file`, and throws unless its digest is the advertised one. */
export async function download(
  artifact: Artifact,
  file: string,
  maxBytes: number,
  signal: AbortSignal,
  open = (): Promise<NodeJS.ReadableStream> => openUrl(artifact, maxBytes, signal),
): Promise<void> {
  const [algorithm = '', expected] = artifact.digest.includes(':')
    ? artifact.digest.split(':')
    : ['sha256', artifact.digest];
  const hasher = createHasher(algorithm);

  await pipeline(
    await open(),
    async function* (chunks: AsyncIterable<Buffer | string>) {
      let size = 0;
      for await (const chunk of chunks as AsyncIterable<Buffer>) {
        size += chunk.length;
        checkSize(size, maxBytes);
        hasher.update(chunk);
        yield chunk;
      }
    },
    createWriteStream(file),
    { signal },
  );

  const actual = Buffer.from(hasher.digest()).toString('hex');
  if (actual !== expected) {
    throw failed(
      'ArtifactFailed',
      `its artifact has the digest ${algorithm}:${actual}, not ${artifact.digest}`,
    );
  }
}

function checkSize(bytes: number, artifactBytes: number): void {
  if (bytes > artifactBytes)
    throw limitExceeded('its artifact', { ...LIMITS, artifactBytes }, 'artifactBytes', SHRINK_ARTIFACT);
}

async function openUrl(
  artifact: Artifact,
  maxBytes: number,
  signal: AbortSignal,
): Promise<NodeJS.ReadableStream> {
  // The digest covers the bytes as served, so they must not be decoded on the way.
  const response = await fetch(artifact.url, { signal, compress: false });
  if (!response.ok || response.body === null) {
    response.body?.resume();
    const { status } = response;
    if (status === 404)
      throw new NotServed('waiting', 'its artifact is not in storage; waiting for the source to rebuild it');
    const message = `the download of its artifact got HTTP ${status}`;
    throw status >= 500 || status === 429
      ? new NotServed('failed', message)
      : failed('ArtifactFailed', message);
  }
  try {
    checkSize(Number(response.headers.get('content-length')), maxBytes);
  } catch (error) {
    if (response.body instanceof Readable) response.body.destroy();
    throw error;
  }
  return response.body;
}

function createHasher(algorithm: string): Hasher {
  if (algorithm === 'blake3') return blake3.create();
  if (['sha256', 'sha384', 'sha512'].includes(algorithm)) return createHash(algorithm);
  throw failed('ArtifactFailed', `its artifact's digest uses the unknown algorithm "${algorithm}"`);
}
