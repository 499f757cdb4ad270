import { failed, Failure, stalled } from '../../base/failure.ts';
import type { SourceFile } from '../../base/source/tree.ts';
import type { Config } from '../stage/config.ts';
import { AddressError, formatAddress, parseAddress, RADIUS_REGISTRY, RADIUS_TYPES } from './address.ts';
import { RegistryError } from './error.ts';
import type { ArtifactKind, Registries, RegistryAccess } from './registries.ts';

export interface PullOptions {
  registries: Registries;
  access: RegistryAccess;
  /** Radius's types as an extension archive. */
  radiusTypes: SourceFile | undefined;
  signal: AbortSignal;
}

/** A `br:` reference in a file or a config. */
export interface RegistryReference {
  written: string;
  kind: ArtifactKind;
  config: Config | undefined;
  /** `file:line:column` */
  at(): string;
}

export interface Obtained {
  label: string;
  content: SourceFile;
  warning?: string;
}

export const BUILT_IN_TYPES = "Radius's types";

/** What a reference stands for. Failures and warnings name the line that it is on. */
export async function obtain(reference: RegistryReference, options: PullOptions): Promise<Obtained> {
  const { written, kind, config } = reference;
  const { registries, access, radiusTypes, signal } = options;
  let label = written;
  let fallback: SourceFile | undefined;
  const builtIn = (content: SourceFile, why: string): Obtained => ({
    label: BUILT_IN_TYPES,
    content,
    warning: `${reference.at()}: ${label} ${why}, so the built-in Radius types were used`,
  });

  try {
    const address = parseAddress(written, config?.settings);
    label = formatAddress(address);
    if (kind === 'extension' && address.host === RADIUS_REGISTRY && address.repository === 'radius')
      fallback = radiusTypes;
    if (fallback && label === RADIUS_TYPES) return { label: BUILT_IN_TYPES, content: fallback };
    if (fallback && !registries.allows(address)) return builtIn(fallback, 'is not in an allowed registry');
    const request = { address, kind, access, hasFallback: fallback !== undefined };
    const { file, isStale } = await registries.pull(request, signal);
    const warning = isStale
      ? `${reference.at()}: ${label} cannot be reached, so the copy from before was used`
      : undefined;
    return { label, content: file, warning };
  } catch (error) {
    if (error instanceof AddressError) throw stalled('BuildFailed', `${reference.at()}: ${error.message}`);
    if (error instanceof Failure)
      throw new Failure(error.kind, error.reason, `${reference.at()}: ${error.message}`);
    if (!(error instanceof RegistryError)) throw error;
    if (fallback && error.problem !== 'missing') return builtIn(fallback, 'cannot be reached');
    throw failed('RegistryUnavailable', `${reference.at()}: ${label} ${error.message}`);
  }
}
