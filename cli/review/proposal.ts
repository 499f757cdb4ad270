// The release that is under review, with the objects that its files declare beside it.
import Type from 'typebox';
import { RADIUS_RELEASE } from '../../api/names.ts';
import type { RadiusRelease, SourceName } from '../../api/release.ts';
import { ReleaseSpec } from '../../api/release-spec.ts';
import { objectName, stringMap } from '../../api/schema.ts';
import type { DataObject } from '../../pkg/kube/objects.ts';
import { refuseUnknownFields } from '../release/manifest-file.ts';
import { checkedObject, checkedValue, locateField, type Manifest, readManifests } from './manifests.ts';
import { SourceSpec } from './sources/source-spec.ts';

const { Optional } = Type;

export interface Proposal {
  release: RadiusRelease;
  /** Where the release is declared. One that comes from the cluster has none. */
  manifest?: Manifest;
  /** All the objects in the files. */
  manifests: Manifest[];
}

/** Which release is meant. */
export interface Choice {
  name?: string;
  /** As `--namespace` gives it. */
  namespace?: string;
  /** For a release that names none. */
  defaultNamespace: string;
}

const Release = Type.Object({
  apiVersion: Type.Unsafe({ enum: [RADIUS_RELEASE.apiVersion] }),
  kind: Type.String(),
  metadata: Type.Object({ name: objectName('Its name.'), namespace: Optional(objectName('Its namespace.')) }),
  spec: ReleaseSpec,
});
const Source = Type.Object({ spec: SourceSpec });
const ConfigMap = Type.Object({
  data: Optional(stringMap('Text.')),
  binaryData: Optional(stringMap('Base64.')),
});

export async function readProposal(paths: string[], choice: Choice): Promise<Proposal> {
  const manifests = (
    await Promise.all([...new Set(paths)].map((path) => readManifests(path, '--release')))
  ).flat();
  const manifest = chooseRelease(manifests, paths, choice);
  const { apiVersion, kind, metadata, spec } = checkedObject(manifest, Release) as RadiusRelease;
  const { name, labels, annotations } = metadata;
  const namespace = manifest.namespace ?? choice.namespace ?? choice.defaultNamespace;
  return {
    release: { apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec },
    manifest,
    manifests,
  };
}

function chooseRelease(manifests: Manifest[], paths: string[], { name, namespace }: Choice): Manifest {
  const releases = manifests.filter(({ kind }) => kind === RADIUS_RELEASE.kind);
  const [chosen, other] = releases.filter(
    (each) =>
      (name ?? each.name) === each.name &&
      (namespace === undefined || (each.namespace ?? namespace) === namespace),
  );
  if (chosen && !other) return chosen;
  const label = (each: Manifest): string =>
    [each.namespace, each.name ?? '(no name)'].filter(Boolean).join('/');
  const found = releases.map(label).join(', ');
  if (other)
    throw new Error(
      `${locateField(other)}: there are several releases (${found}): choose one by its name and --namespace`,
    );
  if (releases[0])
    throw new Error(
      `${locateField(releases[0], 'metadata')}: this declares ${found}: give that name and namespace, or none`,
    );
  throw new Error(
    `${paths[0] ?? ''}:1:1: there is no RadiusRelease here: name the file that has kind: RadiusRelease`,
  );
}

export interface ObjectReference {
  kind: string;
  namespace: string;
  name: string;
}

/** An object without a namespace is taken to be in the release's. */
export function declares(manifest: Manifest, wanted: ObjectReference, { metadata }: RadiusRelease): boolean {
  const { kind, name, namespace = metadata.namespace } = manifest;
  return kind === wanted.kind && name === wanted.name && namespace === wanted.namespace;
}

export function declared({ release, manifests }: Proposal, wanted: ObjectReference): Manifest | undefined {
  const [first, second] = manifests.filter((each) => declares(each, wanted, release));
  if (first === undefined || second === undefined) return first;
  throw new Error(
    `${locateField(second)}: ${wanted.kind} ${wanted.name} is declared at ${locateField(first)} too: keep one`,
  );
}

export function declaredSource(proposal: Proposal, name: SourceName): SourceSpec | undefined {
  const manifest = name.kind === 'ConfigMap' ? undefined : declared(proposal, name);
  if (manifest === undefined) return undefined;
  const { spec } = checkedValue(manifest, Source) as { spec: SourceSpec };
  // A misspelt `tag` would silently mean the default one.
  refuseUnknownFields(manifest.file, manifest, SourceSpec.properties.ref, ['spec', 'ref'], spec.ref ?? null);
  return spec;
}

export function declaredConfigMap(proposal: Proposal, name: string): DataObject | undefined {
  const manifest = declared(proposal, {
    kind: 'ConfigMap',
    namespace: proposal.release.metadata.namespace,
    name,
  });
  return manifest && (checkedValue(manifest, ConfigMap) as DataObject);
}
