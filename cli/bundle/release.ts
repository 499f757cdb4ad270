// The release of a bundle: the defaults, then the file, then the flags, then `--spec`.
import type { RadiusRelease } from '../../api/release.ts';
import type { ObjectName } from '../../pkg/kube/objects.ts';
import { fieldsFromFlags, labelsFromFlags, type ReleaseFlags } from '../release/from-flags.ts';
import { parseSpecFields, type ReleaseFile } from '../release/manifest-file.ts';
import { releaseManifest } from '../release/manifest.ts';

export interface ReleaseParts {
  name: Required<ObjectName>;
  /** In the bundle. */
  path: string;
  file: ReleaseFile | undefined;
  flags: ReleaseFlags & { spec?: string };
  annotations: Record<string, string> | undefined;
  variables: Record<string, string>;
}

/** It has no digest yet, since its fields decide which files are packed. */
export function unpinnedRelease({
  name,
  path,
  file,
  flags,
  annotations,
  variables,
}: ReleaseParts): RadiusRelease {
  const given = Object.entries(fieldsFromFlags(flags, 'ConfigMap')).filter(
    ([, value]) => value !== undefined,
  );
  const fields: Record<string, unknown> = {
    interval: '10m',
    ...file?.spec,
    ...Object.fromEntries(given),
    ...(flags.spec !== undefined && parseSpecFields('--spec', flags.spec)),
  };
  // Argo CD prunes only when asked, but its cascading delete removes everything.
  if (fields.prune === undefined)
    Object.assign(fields, { prune: false, deletionPolicy: fields.deletionPolicy ?? 'Delete' });
  const own = { sourceRef: { kind: 'ConfigMap', name: name.name }, path: `./${path}` };
  const labels = labelsFromFlags(flags) ?? file?.metadata.labels;
  const release = releaseManifest({ ...name, labels }, { ...own, ...fields, ...own });
  release.metadata.annotations = annotations;
  if (Object.keys(variables).length > 0) release.spec.env = { ...release.spec.env, ...variables };
  refuseSharedName(release);
  return release;
}

function refuseSharedName({ metadata: { name }, spec }: RadiusRelease): void {
  const references = [...(spec.parametersFrom ?? []), ...(spec.envFrom ?? [])];
  const isRead = references.some((each) => each.kind === 'ConfigMap' && each.name === name);
  if (isRead || spec.writeOutputsTo?.configMapName === name)
    throw new Error(
      `the bundle would replace the ConfigMap ${name}, which the release uses: rename one of them`,
    );
}
