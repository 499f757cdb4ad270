// A pull request may change the release itself, its sources or its ConfigMaps. `diff` sees that only in the files
// of `--release`, so it looks for such a change in the rest of the checkout, lest it say "No changes".
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { RADIUS_RELEASE } from '../../api/names.ts';
import { type RadiusRelease, sourcesOf } from '../../api/release.ts';
import { dig, digObject, isJsonObject, type Json, type JsonObject } from '../../pkg/base/json/json.ts';
import type { FileTree } from '../../pkg/base/source/tree.ts';
import { decodeFile } from '../../pkg/base/text.ts';
import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import { CONFIG_MAP, type ResourceKind } from '../../pkg/kube/objects.ts';
import { dataReadBy } from '../../release/values.ts';
import type { Cluster } from '../cluster.ts';
import { unlessForbidden } from './forbidden.ts';
import { locateField, type Manifest, parseManifests } from '../review/manifests.ts';
import { declared, declares, type ObjectReference, type Proposal } from '../review/proposal.ts';
import { contentFields } from '../review/sources/source-spec.ts';
import { setByCommands } from './merge.ts';

/** An object that the result rests on, with the part of it that matters. */
interface Input extends ObjectReference {
  resource: ResourceKind;
  part: (object: Json, live: Json) => JsonObject;
}

export async function unappliedWarnings(
  proposal: Proposal,
  checkout: { folder: string; tree: FileTree },
  { kube, signal }: Cluster,
): Promise<string[]> {
  const inputs = inputsOf(proposal.release).filter((input) => !declared(proposal, input));
  const { manifests, warnings } = await findManifests(checkout, inputs);
  for (const input of inputs) {
    const written = manifests.filter((each) => declares(each, input, proposal.release));
    if (written[0] === undefined) continue;
    const live = (await unlessForbidden(kube.get(input.resource, input, signal), () => undefined)) as
      Json | undefined;
    if (live === undefined) continue;
    const differences = written.map(({ value }) =>
      differingFields(input.part(value, live), input.part(live, live)),
    );
    // Without a namespace, the manifests of several stages go by one name, and any of them may be this one's.
    const isSettled =
      differences.some((fields) => fields.length === 0) && written.every(({ namespace }) => !namespace);
    if (isSettled) continue;
    for (const [index, manifest] of written.entries()) {
      const fields = differences[index] ?? [];
      if (fields.length === 0) continue;
      warnings.push(
        `${locateField(manifest)}: this ${input.kind} differs from the cluster's ${input.name} (${fields.join(', ')}), and was not used: pass --release ${manifest.file.path}`,
      );
    }
  }
  return warnings;
}

function inputsOf(release: RadiusRelease): Input[] {
  const own: Input = {
    ...release.metadata,
    kind: RADIUS_RELEASE.kind,
    resource: RADIUS_RELEASE,
    part: (object, live) => ({ ...setByCommands(live), ...digObject(object, 'spec') }),
  };
  const sources = sourcesOf(release)
    .filter(({ kind }) => kind !== 'ConfigMap')
    .map((name): Input => ({
      ...name,
      resource: SOURCE_KINDS[name.kind],
      part: (object) => contentFields(digObject(object, 'spec')) as JsonObject,
    }));
  const configMaps = dataReadBy(release)
    .filter(({ kind }) => kind === 'ConfigMap')
    .map((name): Input => ({
      ...name,
      resource: CONFIG_MAP,
      part: (object) => ({ ...digObject(object, 'binaryData'), ...digObject(object, 'data') }),
    }));
  return [own, ...sources, ...configMaps];
}

async function findManifests(
  { folder, tree }: { folder: string; tree: FileTree },
  inputs: Input[],
): Promise<{ manifests: Manifest[]; warnings: string[] }> {
  const found = { manifests: [] as Manifest[], warnings: [] as string[] };
  for (const path of (await tree.list('')).filter((each) => /\.ya?ml$/i.test(each))) {
    const bytes = (await (await tree.file(path))?.read()) ?? Buffer.alloc(0);
    const text = decodeFile(bytes);
    if (!inputs.some(({ kind, name }) => text.includes(kind) && text.includes(name))) continue;
    try {
      found.manifests.push(...parseManifests(join(folder, path), bytes));
    } catch (error) {
      // A chart's templates are no YAML, and are not meant to be.
      if (text.includes(RADIUS_RELEASE.kind) && !text.includes('{{'))
        found.warnings.push((error as Error).message);
    }
  }
  return found;
}

function differingFields(written: JsonObject, live: JsonObject): string[] {
  const fields = new Set([...Object.keys(written), ...Object.keys(live)]);
  return [...fields].filter((field) => !mayBecome(dig(written, field) ?? null, dig(live, field) ?? null));
}

/** A Kustomization may replace a variable such as `${stage}` with anything. */
function mayBecome(written: Json, live: Json): boolean {
  if (typeof written === 'string' && written.includes('${')) return true;
  if (isJsonObject(written) && isJsonObject(live)) return differingFields(written, live).length === 0;
  if (!Array.isArray(written) || !Array.isArray(live)) return isDeepStrictEqual(written, live);
  return (
    written.length === live.length && written.every((item, index) => mayBecome(item, live[index] ?? null))
  );
}
