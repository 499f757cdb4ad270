// Which Secrets a pod reads.
import { dig, digArray, digString, type Json } from '../base/json/json.ts';
import { containersOf } from './pod-trouble.ts';

export interface SecretReference {
  name: string;
  /** Absent where all of its keys are read. */
  key?: string;
  /** The pod starts without it too. */
  isOptional: boolean;
}

/** What a container reads only when it starts. The kubelet itself updates a volume, unless it is mounted by `subPath`. */
export function secretsReadAtStart(podSpec: Json | undefined): SecretReference[] {
  const mounts = containersOf(podSpec).flatMap((container) => digArray(container, 'volumeMounts'));
  const isFixed = (volume: Json): boolean =>
    mounts.some(
      (mount) =>
        dig(mount, 'name') === dig(volume, 'name') && (dig(mount, 'subPath') ?? dig(mount, 'subPathExpr')),
    );
  return [...inEnvironment(podSpec), ...digArray(podSpec, 'volumes').filter(isFixed).flatMap(inVolume)];
}

export function secretsRead(podSpec: Json | undefined): SecretReference[] {
  return [...inEnvironment(podSpec), ...digArray(podSpec, 'volumes').flatMap(inVolume)];
}

function inEnvironment(podSpec: Json | undefined): SecretReference[] {
  return containersOf(podSpec)
    .flatMap((container) => [
      ...digArray(container, 'env').map((each) => dig(each, 'valueFrom', 'secretKeyRef')),
      ...digArray(container, 'envFrom').map((each) => dig(each, 'secretRef')),
    ])
    .flatMap((reference) => referenceTo(reference, digString(reference, 'key')));
}

function inVolume(volume: Json): SecretReference[] {
  return [volume, ...digArray(volume, 'projected', 'sources')].flatMap((source) => {
    const secret = dig(source, 'secret');
    const items = digArray(secret, 'items');
    return items.length === 0
      ? referenceTo(secret)
      : items.flatMap((item) => referenceTo(secret, digString(item, 'key')));
  });
}

function referenceTo(selector: Json | undefined, key?: string): SecretReference[] {
  const name = digString(selector, 'secretName') ?? digString(selector, 'name');
  return name === undefined ? [] : [{ name, key, isOptional: dig(selector, 'optional') === true }];
}
