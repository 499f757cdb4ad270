import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { type RadiusRelease, sourceKey, sourceName } from '../../api/release.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { type Place, resolvePath } from '../../pkg/base/source/tree.ts';
import { Checkouts } from '../build/checkout.ts';
import { isDnsLabel } from '../../pkg/kube/objects.ts';
import type { ReleaseFlags } from '../release/from-flags.ts';
import { parseReleaseFile, type ReleaseFile } from '../release/manifest-file.ts';
import { type Application, applicationIn, placeInCopy, withRevision, withSyncWave } from './argo-cd.ts';
import { packFiles } from './config-map.ts';
import { releaseFiles, templateFiles, type TemplatePlaces } from './files.ts';
import { unpinnedRelease } from './release.ts';

export interface BundleFlags extends ReleaseFlags {
  name?: string;
  namespace?: string;
  revision?: string;
  templatesOnly?: boolean;
  allowEmpty?: boolean;
  release?: string;
  spec?: string;
  syncWave?: string;
}

export interface BundleRequest {
  path: string;
  flags: BundleFlags;
  defaultNamespace: string;
  environment: NodeJS.ProcessEnv;
}

export interface Bundle {
  objects: KubeObject[];
  warnings: string[];
}

export async function makeBundle({ path, flags, ...request }: BundleRequest): Promise<Bundle> {
  const application = applicationIn(request.environment);
  const place = await placeOf(path, application);
  const file = flags.release === undefined ? undefined : await readReleaseFile(flags.release, application);
  const name = {
    name: validName(flags.name ?? file?.metadata.name ?? application.name ?? (await folderName(path))),
    namespace:
      flags.namespace ?? file?.metadata.namespace ?? application.namespace ?? request.defaultNamespace,
  };
  const stamp = {
    // The commit is stamped only on request, since every commit to the repository would then change the bundle.
    revision: flags.revision && withRevision(flags.revision, request.environment),
    annotations: annotationsOf(file, flags),
    asksForRollout: flags.templatesOnly ?? false,
  };
  if (flags.templatesOnly) {
    const { configMap, warnings } = await packFiles(
      name,
      await templateFiles(place, flags.resourceType),
      stamp,
    );
    return { objects: [configMap], warnings };
  }

  const release = unpinnedRelease({
    name,
    path: place.path,
    file,
    flags,
    annotations: stamp.annotations,
    variables: application.variables,
  });
  const { files, emptyBecause } = await releaseFiles(place, release.spec, templatePlaces(release));
  if (emptyBecause !== undefined && !flags.allowEmpty)
    throw new Error(`nothing would be deployed, since ${emptyBecause}. If that is meant, pass --allow-empty`);
  const { configMap, digest, warnings } = await packFiles(name, files, stamp);
  release.spec.sourceRef.digest = digest;
  return { objects: [configMap, release], warnings };
}

function annotationsOf(
  file: ReleaseFile | undefined,
  { syncWave, release }: BundleFlags,
): Record<string, string> | undefined {
  const annotations = file?.metadata.annotations;
  // YAML reads an unquoted wave as a number, which Kubernetes would refuse.
  const [name] = Object.entries(annotations ?? {}).find(([, value]) => typeof value !== 'string') ?? [];
  if (name !== undefined)
    throw new Error(`${release ?? ''}: the annotation ${name} is not text: put its value in quotes`);
  return syncWave === undefined ? annotations : withSyncWave(annotations, syncWave);
}

async function placeOf(path: string, { sourcePath }: Application): Promise<Place> {
  const inCopy = sourcePath === undefined ? undefined : await placeInCopy(path, sourcePath);
  return inCopy ?? new Checkouts().place(path);
}

async function readReleaseFile(written: string, application: Application): Promise<ReleaseFile> {
  // An Application names only files of its repository, and never the sidecar's own.
  const content = await (application.name === undefined
    ? readFile(written).catch(() => undefined)
    : readBeside(written, await placeOf('.', application)));
  if (content === undefined) throw new Error(`--release: ${written} cannot be read: name a YAML file`);
  return parseReleaseFile(written, content);
}

async function readBeside(written: string, { source, path }: Place): Promise<Buffer | undefined> {
  const inSource = resolvePath(path, written);
  return inSource === undefined ? undefined : (await source.tree.file(inSource))?.read();
}

async function folderName(path: string): Promise<string> {
  return basename((await stat(path)).isDirectory() ? resolve(path) : dirname(resolve(path)));
}

function validName(name: unknown): string {
  if (typeof name === 'string' && name.length <= 253 && name.split('.').every(isDnsLabel)) return name;
  throw new Error(
    `${JSON.stringify(name)} cannot name an object: pass --name, in lower-case letters, digits and hyphens`,
  );
}

function templatePlaces(release: RadiusRelease): TemplatePlaces {
  const { sourceRef, templateSources = [] } = release.spec;
  const bundle = sourceKey(sourceName(release, sourceRef));
  const own = templateSources
    .filter((each) => sourceKey(sourceName(release, each)) === bundle)
    .map(({ name, alias = name, path = '' }) => ({ alias, path }));
  return { own, hasOthers: own.length < templateSources.length };
}
