// Which files go into a bundle. The controller's own scanner finds them, so no Bicep is needed.
import type { ReleaseSpec } from '../../api/release-spec.ts';
import { findConfig } from '../../pkg/bicep/stage/config.ts';
import { type Document, DocumentReader } from '../../pkg/bicep/scan/document.ts';
import { type FindShared, planStage } from '../../pkg/bicep/stage/stage.ts';
import { discover, misnamedFiles, selects } from '../../pkg/render/compile/discover.ts';
import { findInSources, findTemplate, type TemplateSource } from '../../pkg/render/compile/find-template.ts';
import { Failure } from '../../pkg/base/failure.ts';
import { LIMITS } from '../../pkg/base/limits.ts';
import { memoryFile, memoryTree } from '../../pkg/base/source/memory-tree.ts';
import { type RecordingTree, recordingTree } from '../../pkg/base/source/recording-tree.ts';
import {
  describePlace,
  extensionOf,
  folderOf,
  joinPath,
  type Place,
  resolvePath,
  type Source,
  type SourceFile,
} from '../../pkg/base/source/tree.ts';

export type Files = Map<string, Buffer>;

/** Where the templates are: beside the parameter files by default. */
export interface TemplatePlaces {
  /** The entries of `templateSources` that name the bundle itself. */
  own: Omit<TemplateSource, 'source'>[];
  hasOthers: boolean;
}

const NOT_SELECTED = Buffer.from('// This file was not selected when the bundle was made.\n');
/** Stands for a file that only another template source can have. The controller reports it if none does. */
const ELSEWHERE: [Place, SourceFile] = [
  { source: { tree: memoryTree({}), describe: (path) => path }, path: 'elsewhere.bicep' },
  memoryFile(''),
];
const ARM_SCHEMA = /"\$schema"\s*:\s*"[^"]*deploymentTemplate\.json/i;

/** The files that a release reads. `emptyBecause` is present if they deploy nothing. */
export async function releaseFiles(
  { source, path }: Place,
  { include, exclude, resourceTypes = [] }: Pick<ReleaseSpec, 'include' | 'exclude' | 'resourceTypes'>,
  templates: TemplatePlaces,
): Promise<{ files: Files; emptyBecause?: string }> {
  const walk = new Walk(source, resourceTypes.length > 0);
  const { paths, emptyBecause } = await discover(walk.source, { path, include, exclude });
  let deployments = 0;
  for (const each of paths) if (await walk.addDeployment(each, templates)) deployments++;
  const folders = [...templates.own.map((each) => each.path), ''];
  for (const written of resourceTypes)
    if (!(await walk.addManifest(written, folders)) && !templates.hasOthers)
      throw noManifest(written, folders);

  const files = await walk.files();
  // Without a mistyped file in the bundle, the controller would take its parameter file for deleted.
  const isSelected = selects({ path, include, exclude });
  for (const misnamed of misnamedFiles(await source.tree.list('')))
    if (isSelected(misnamed.likelyName) && !files.has(misnamed.path)) files.set(misnamed.path, NOT_SELECTED);
  if (paths.length === 0) files.set(joinPath(path, '.gitkeep'), Buffer.alloc(0));
  return deployments > 0 ? { files } : { files, emptyBecause };
}

/** Every template under a path, all that they reach, and the manifests of resource types that are named from there. */
export async function templateFiles({ source, path }: Place, resourceTypes: string[] = []): Promise<Files> {
  const walk = new Walk(source, resourceTypes.length > 0);
  const isFolder = await source.tree.hasFolder(path);
  for (const each of isFolder ? await source.tree.list(path) : [path])
    if (await isTemplate({ source, path: each })) await walk.addTemplate(each);
  const folders = [isFolder ? path : folderOf(path)];
  for (const written of resourceTypes)
    if (!(await walk.addManifest(written, folders))) throw noManifest(written, folders);
  const files = await walk.files();
  if (files.size > 0) return files;
  throw new Error(`${source.describe(path) || './'} holds no template: name a folder with .bicep files`);
}

function noManifest(written: string, folders: string[]): Error {
  const tried = folders.map((folder) => joinPath(folder, written)).join(', ');
  return new Error(
    `resourceTypes names a file that does not exist (tried ${tried}): add it, or correct the path`,
  );
}

async function isTemplate({ source, path }: Place): Promise<boolean> {
  const extension = extensionOf(path);
  if (!['.json', '.jsonc', '.arm'].includes(extension)) return extension === '.bicep';
  return ARM_SCHEMA.test((await (await source.tree.file(path))?.read())?.toString() ?? '');
}

/** A variable may come from a Secret in the cluster, and its value never decides which files are read. */
class AnyVariables extends Map<string, string> {
  override get(): string {
    return '';
  }
}

/** Follows references, and notes each file that it comes to. */
class Walk {
  readonly source: Source;
  readonly #tree: RecordingTree;
  readonly #documents = new DocumentReader();
  readonly #hasManifests: boolean;

  constructor(source: Source, hasManifests: boolean) {
    this.#hasManifests = hasManifests;
    this.#tree = recordingTree(source.tree);
    this.source = { ...source, tree: this.#tree };
  }

  /** Returns false for a file that says `using none`. */
  async addDeployment(path: string, { own, hasOthers }: TemplatePlaces): Promise<boolean> {
    const sources = own.map((each) => ({ ...each, source: this.source }));
    const document = await this.#addDocument(
      path,
      async (from, reference) =>
        (await findInSources(from, reference, sources)) ?? (hasOthers ? ELSEWHERE : undefined),
    );
    const [using] = document.scan.usings;
    // A file that lacks `using` is the controller's to report.
    if (using === undefined) return true;
    if (using.path === undefined) return false;
    if (/^br[:/]/.test(using.path) || (hasOthers && own.length === 0)) return true;

    const template = await findTemplate(document, { ...using, path: using.path }, sources).catch(
      (error: unknown) => {
        if (hasOthers && error instanceof Failure && error.reason === 'TemplateNotFound') return undefined;
        throw error;
      },
    );
    if (template) await this.addTemplate(template.path);
    return true;
  }

  async addTemplate(path: string): Promise<void> {
    if (extensionOf(path) === '.bicep') await this.#addDocument(path);
    else await Promise.all([this.#tree.file(path), findConfig({ source: this.source, path }, LIMITS)]);
  }

  /** Takes it from the first folder that has it. Returns whether one does. */
  async addManifest(written: string, folders: string[]): Promise<boolean> {
    for (const path of folders.map((folder) => resolvePath(folder, written)))
      if (path !== undefined && (await this.#tree.file(path))) return true;
    return false;
  }

  async files(): Promise<Files> {
    const files: Files = new Map();
    for (const [path, file] of this.#tree.reached) files.set(path, await file.read());
    return files;
  }

  async #addDocument(path: string, findShared?: FindShared): Promise<Document> {
    const place = { source: this.source, path };
    const file = await this.#tree.file(path);
    if (file === undefined) throw new Error(`${describePlace(place)} does not exist`);
    const document = await this.#documents.read(place, file);
    await planStage(document, {
      documents: this.#documents,
      limits: LIMITS,
      variables: new AnyVariables(),
      // Manifests stand in for an absent extension. What they declare does not decide which files are reached.
      resourceTypes: this.#hasManifests ? [] : undefined,
      findShared,
    });
    return document;
  }
}
