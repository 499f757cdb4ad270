// What a version of the history holds: the files that a rendering reached, and the values that it was given.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { parseJson, stringifyJson } from '../../pkg/base/json/json.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import { type DataObject, type ObjectName, SECRET } from '../../pkg/kube/objects.ts';
import type { Values } from '../values.ts';
import type { SourceArtifact } from '../world.ts';

export const SNAPSHOT_FORMAT = 1;

/** It holds no value from a Secret, only the references to them. */
export interface Snapshot {
  format: number;
  version: number;
  spec: Partial<ReleaseSpec>;
  configMaps: Values['configMaps'];
  /** Each with its files in base64, by path. */
  sources: (SourceArtifact & { files: Record<string, string> })[];
  /** Those from registries in base64, by address, since a tag may move. */
  modules?: Record<string, string>;
  /** The fingerprint of each resource by ID, so that two versions can be compared without rendering them. */
  resources?: Record<string, string>;
}

export async function compress(snapshot: Snapshot): Promise<Buffer> {
  return promisify(gzip)(stringifyJson(snapshot));
}

export async function decompress(bytes: Buffer): Promise<Snapshot> {
  return parseJson((await promisify(gunzip)(bytes)).toString()) as unknown as Snapshot;
}

/** A large snapshot continues in further Secrets. */
export function nameOfPart(first: string, part: number): string {
  return part === 1 ? first : `${first}.part${part}`;
}

/** Undefined if a part is missing or damaged. */
export async function readSnapshot(
  kube: KubeClient,
  { namespace, name }: ObjectName,
  signal: AbortSignal,
): Promise<Snapshot | undefined> {
  const pieces: Buffer[] = [];
  for (let part = 1, parts = 1; part <= parts; part++) {
    const address = { namespace, name: nameOfPart(name, part) };
    const data = (await kube.get<DataObject>(SECRET, address, signal))?.data;
    if (data?.snapshot === undefined) return undefined;
    if (data.parts !== undefined) parts = Number(atob(data.parts));
    pieces.push(Buffer.from(data.snapshot, 'base64'));
  }
  return decompress(Buffer.concat(pieces)).catch(() => undefined);
}
