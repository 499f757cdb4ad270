import type { Command } from 'commander';
import type { Selection } from '../pkg/kube/client.ts';
import type { KubeObject, ResourceKind } from '../pkg/kube/objects.ts';
import { Informer } from '../pkg/runtime/informer.ts';
import { errorMessage } from '../pkg/base/thrown.ts';
import type { Cluster } from './cluster.ts';
import { log } from './output.ts';

export interface Watch<T> {
  kind: ResourceKind;
  selections: Selection[];
  /** What has been printed already. */
  listed: T[];
  onChange: (object: T) => void;
  onDelete?: (object: T) => void;
}

/** Reports changes since a list, through lost connections, until Ctrl-C or a `--timeout` that was given. */
export async function watchChanges<T extends KubeObject>(
  command: Command,
  cluster: Cluster,
  { kind, selections, listed, onChange, onDelete }: Watch<T>,
): Promise<void> {
  const isTimed = command.getOptionValueSourceWithGlobals('timeout') !== 'default';
  const signal = isTimed ? cluster.signal : new AbortController().signal;
  const version = ({ metadata }: T): string => `${metadata.uid ?? ''}@${metadata.resourceVersion ?? ''}`;
  const known = new Set(listed.map(version));
  const onError = (error: unknown): void => log.warning(`${errorMessage(error)}: trying again`);
  await Promise.all(
    selections.map((selection) => {
      const informer = new Informer<T>(cluster.kube, kind, { ...selection, onError });
      informer.onChange((before, after) => {
        if (after && !known.has(version(after))) onChange(after);
        if (before && !after) onDelete?.(before);
      });
      return informer.run(signal);
    }),
  );
}
