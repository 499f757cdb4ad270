import { hash } from 'node:crypto';
import { Failure } from '../../base/failure.ts';
import { digString, type JsonObject } from '../../base/json/json.ts';
import { limitExceeded, LIMITS, type Limits } from '../../base/limits.ts';
import {
  describePlace,
  extensionOf,
  type FileTree,
  type Place,
  type SourceFile,
} from '../../base/source/tree.ts';
import type { TypeDeclaration } from '../../radius/resource-types/manifest.ts';
import { lackingExtensions, standIns } from '../extensions/from-manifests.ts';
import { heapFor, tooMuchMemory } from '../scan/bounds.ts';
import { type Config, findConfig, implicitExtensions, settingOffset, stagedSettings } from './config.ts';
import type { Document, DocumentReader } from '../scan/document.ts';
import { buildFailed, locate, type TextFile } from '../text-file.ts';
import {
  answerVariableReads,
  assignExtensionConfigs,
  blankVariableReads,
  dropTemplate,
  lacksRadiusExtension,
  mendExtensions,
  refuseUnsetVariables,
} from './mend.ts';
import { findMock } from './mock.ts';
import { findReferenced, isParameterFile } from './paths.ts';
import { BUILT_IN_TYPES, type Obtained, type RegistryReference } from '../registry/pull.ts';
import { isRegistryReference, RADIUS_REGISTRY, RADIUS_TYPES } from '../registry/address.ts';
import type { DataFormat, Reference } from '../scan/scan.ts';
import { type Edit, stringLiteral } from '../text.ts';

const DEFAULT_EXTENSIONS = new Map([
  ['radius', RADIUS_TYPES],
  ['aws', `br:${RADIUS_REGISTRY}/aws:0.60`],
]);
export const NO_TEMPLATE_SPECS = 'template specs need Azure credentials: publish the module to a registry';
export const MANIFEST_REMEDY =
  "For types of your own, it is enough to list their manifest in the release's resourceTypes (for build, --resource-type)";
const ARM_JSON = new Set(['.json', '.jsonc', '.arm']);

export interface StagedFile {
  /** `c<config>/f<file>.<ext>`, made up here: every reference is rewritten to such a name. */
  name: string;
  label: string;
  content: SourceFile;
  /** Absent for a file that is copied as it is. */
  document?: Document;
  edits: Edit[];
  /** The file of each module, by symbolic name. */
  modules: Map<string, StagedFile>;
  imports: StagedFile[];
}

/** All that Bicep gets to see for one compile. The first file is the one compiled. */
export interface Stage {
  files: [StagedFile, ...StagedFile[]];
  /** The content of `c<index>/bicepconfig.json`. */
  configs: JsonObject[];
  warnings: string[];
}

export interface StageOptions {
  documents: DocumentReader;
  limits?: Limits;
  /** Radius's types as an extension archive. */
  radiusTypes?: SourceFile;
  /** They stand in for an extension that has no archive. Absent if the release has no manifest. */
  resourceTypes?: TypeDeclaration[];
  /** Without it, what is in a registry is left out, and the stage only tells which files are reached. */
  pull?: (reference: RegistryReference) => Promise<Obtained>;
  variables: ReadonlyMap<string, string>;
  findShared?: FindShared;
}

/** Looks in other sources for a file that a parameter file imports or extends, and that its own source lacks. */
export type FindShared = (
  from: Document,
  reference: { path: string; start: number },
) => Promise<[Place, SourceFile] | undefined>;

interface ConfigFolder {
  name: string;
  config: Config | undefined;
  /** The user's linter does not judge a file that was made up. */
  isLinted: boolean;
  extensions: Map<string, string>;
  /** The extensions that manifests stand in for. A file that has any gets a folder of its own. */
  lacking: string[];
}

/** Lists and vets every file that `entry` reaches. It pulls what is in a registry, and writes nothing. */
export async function planStage(entry: Document, options: StageOptions): Promise<Stage> {
  return new Stager(entry, options).run();
}

/** Equal for stages that Bicep cannot tell apart. */
export function stageKey({ files, configs }: Stage): string {
  return hash(
    'sha256',
    JSON.stringify([files.map((file) => [file.name, file.content.digest, file.edits]), configs]),
  );
}

class Stager {
  readonly #options: StageOptions & { limits: Limits };
  readonly #files = new Map<string, StagedFile>();
  readonly #folders = new Map<string, ConfigFolder>();
  readonly #warnings = new Set<string>();
  readonly #entry: Document;
  readonly #trees: FileTree[] = [];
  /** How many levels of modules and imports lie below each file. */
  readonly #heights = new Map<StagedFile, number>();
  #heap = 0;

  constructor(entry: Document, options: StageOptions) {
    this.#entry = entry;
    this.#options = { ...options, limits: options.limits ?? LIMITS };
  }

  async run(): Promise<Stage> {
    const entry = await this.#addDocument(this.#entry, 0);
    const documents = [...this.#files.values()].flatMap(({ document }) => document ?? []);
    refuseUnsetVariables(
      documents.filter(({ path }) => isParameterFile(path)),
      this.#options.variables,
    );
    return {
      files: [entry, ...this.#files.values().drop(1)],
      configs: [...this.#folders.values()].map(({ config, isLinted, extensions }) => ({
        ...stagedSettings(config, Object.fromEntries(extensions)),
        ...(!isLinted && { analyzers: { core: { enabled: false } } }),
      })),
      warnings: [...this.#warnings],
    };
  }

  async #addDocument(document: Document, depth: number): Promise<StagedFile> {
    this.#reserve(document.heap);
    const folder = await this.#folderFor(document);
    const isParameters = isParameterFile(document.path);
    const file = this.#add(
      `code ${this.#keyOf(document)}`,
      folder.name,
      isParameters ? '.bicepparam' : '.bicep',
      {
        label: describePlace(document),
        content: document.content,
        document,
      },
    );

    file.edits = [
      ...document.scan.rewrites,
      ...dropTemplate(document),
      ...(isParameters
        ? [...answerVariableReads(document, this.#options.variables), ...assignExtensionConfigs(document)]
        : blankVariableReads(document)),
    ];
    this.#reserve(heapFor(file.edits.reduce((sum, { text }) => sum + text.length, 0)));
    await this.#addExtensions(document, file, folder);
    const generated = await this.#addStandIns(document, folder);
    let tallest = 0;
    for (const reference of document.scan.references) {
      const target =
        (reference.kind === 'extension' ? generated.get(reference.path) : undefined) ??
        (await this.#follow(document, folder.config, reference, depth + 1));
      if (target === undefined) continue;
      if (target.document) {
        // A file that was reached before, by a shorter way, is not followed again.
        const height = (this.#heights.get(target) ?? 0) + 1;
        this.#checkDepth(document, reference.start, depth + height);
        tallest = Math.max(tallest, height);
      }
      file.edits.push({
        start: reference.start,
        end: reference.end,
        text: stringLiteral(`../${target.name}`),
      });
      if (reference.symbol !== undefined) file.modules.set(reference.symbol, target);
      if (reference.kind === 'import') file.imports.push(target);
    }
    this.#heights.set(file, tallest);
    return file;
  }

  #checkDepth(from: Document, offset: number, depth: number): void {
    const { limits } = this.#options;
    if (depth <= limits.moduleDepth) return;
    const what = `${locate(from, offset)}: the depth of modules and imports`;
    throw limitExceeded(what, limits, 'moduleDepth', 'nest fewer of them');
  }

  /** Bounds the total that one file reaches. */
  #reserve(heap: number): void {
    const { limits } = this.#options;
    this.#heap += heap;
    if (this.#heap > limits.compileBytes) throw tooMuchMemory(describePlace(this.#entry), limits);
  }

  async #follow(
    from: Document,
    config: Config | undefined,
    reference: Reference,
    depth: number,
  ): Promise<StagedFile | undefined> {
    const { kind, path, start, format } = reference;
    const mock = kind === 'module' || kind === 'import' ? await findMock(path, config) : undefined;
    if (kind !== 'data' && kind !== 'extends' && isRegistryReference(path) && !mock) {
      const at = (): string => locate(from, start);
      return this.#addPulled({ written: path, kind: kind === 'extension' ? kind : 'module', config, at });
    }
    if (kind !== 'data' && /^ts[:/]/.test(path)) throw buildFailed(from, start, NO_TEMPLATE_SPECS);
    if (kind === 'extension') return this.#addArchive(from, start, path);
    const [place, content] = mock ?? (await this.#find(from, reference));
    if (format) return this.#addCopy(place, content, '.txt', format);
    if (ARM_JSON.has(extensionOf(place.path))) return this.#addCopy(place, content, '.json', 'json');
    if (extensionOf(place.path) !== '.bicep' && !isParameterFile(place.path)) {
      throw buildFailed(
        from,
        start,
        `${describePlace(place)} is not a Bicep file: give it the ending .bicep`,
      );
    }
    this.#checkDepth(from, start, depth);
    return (
      this.#files.get(`code ${this.#keyOf(place)}`) ??
      this.#addDocument(await this.#options.documents.read(place, content), depth)
    );
  }

  async #find(from: Document, reference: Reference): Promise<[Place, SourceFile]> {
    const { kind, path, start } = reference;
    try {
      return await findReferenced(from, start, path);
    } catch (error) {
      const isOwn = isParameterFile(from.path) && from.source.tree === this.#entry.source.tree;
      const mayBeShared = isOwn && (kind === 'import' || kind === 'extends');
      const shared = mayBeShared ? await this.#options.findShared?.(from, reference) : undefined;
      if (shared === undefined) throw error;
      return shared;
    }
  }

  /** Two sources may each have a file of the same path. */
  #keyOf({ source: { tree }, path }: Place): string {
    if (!this.#trees.includes(tree)) this.#trees.push(tree);
    return `${this.#trees.indexOf(tree)} ${path}`;
  }

  async #addExtensions(document: Document, file: StagedFile, folder: ConfigFolder): Promise<void> {
    const implicit = isParameterFile(document.path) ? [] : implicitExtensions(folder.config);
    const { edits, warnings } = mendExtensions(document, implicit);
    file.edits = file.edits.concat(edits);
    for (const warning of warnings) this.#warnings.add(warning);

    const names = [...implicit, ...document.scan.extensions.map(({ name }) => name)];
    if (lacksRadiusExtension(document, implicit)) names.push('radius');
    for (const name of names.filter((each) => !folder.lacking.includes(each))) {
      const target =
        folder.extensions.get(name) ??
        (await this.#extensionTarget(name, document, folder.config).catch((error: unknown) => {
          if (!(error instanceof Failure)) throw error;
          // The place in the message is the config's, which many templates share.
          const template = this.#entry.standsFor?.() ?? describePlace(this.#entry);
          const message = `${error.message}. Without the extension ${name}, ${template} cannot be compiled`;
          throw new Failure(error.kind, error.reason, message);
        }));
      if (target !== undefined) folder.extensions.set(name, target);
    }
  }

  /** Returns the archives by the name or path that the file writes. */
  async #addStandIns(document: Document, folder: ConfigFolder): Promise<Map<string, StagedFile>> {
    const { config, extensions, lacking } = folder;
    const staged = new Map<string, StagedFile>();
    if (lacking.length === 0) return staged;

    const targets = new Set(extensions.values());
    const loaded = [...this.#files.values()].filter(({ name }) => targets.has(`../${name}`));
    const byPath = document.scan.references.filter(({ kind }) => kind === 'extension');
    for (const reference of byPath.filter(({ path }) => !lacking.includes(path))) {
      const archive = await this.#follow(document, config, reference, 0);
      if (archive) loaded.push(archive);
    }
    const archives = loaded.map(({ content }) => content);
    for (const [name, content] of await standIns(lacking, archives, this.#options.resourceTypes ?? [])) {
      const label = 'the extension that resourceTypes gives';
      const file = this.#add(`generated ${content.digest}`, 'c0', '.tgz', { label, content });
      staged.set(name, file);
      if (!byPath.some(({ path }) => path === name)) extensions.set(name, `../${file.name}`);
    }
    return staged;
  }

  /** Undefined leaves the name to Bicep, which knows its built-in extensions and reports the rest. */
  async #extensionTarget(
    name: string,
    user: Document,
    config: Config | undefined,
  ): Promise<string | undefined> {
    const { radiusTypes } = this.#options;
    const configured = digString(config?.settings, 'extensions', name);
    const target = configured ?? DEFAULT_EXTENSIONS.get(name);
    if (target === undefined || target === 'builtin:') return target;

    const [from, offset] =
      config && configured !== undefined
        ? [config, (): number => settingOffset(config, 'extensions', name)]
        : [user, (): number => user.scan.extensions.find((each) => each.name === name)?.start ?? 0];
    if (configured === undefined && name === 'radius' && radiusTypes)
      return `../${this.#add(BUILT_IN_TYPES, 'c0', '.tgz', { label: BUILT_IN_TYPES, content: radiusTypes }).name}`;
    const archive = isRegistryReference(target)
      ? await this.#addPulled({
          written: target,
          kind: 'extension',
          config,
          at: () => locate(from, offset()),
        })
      : await this.#addArchive(from, offset(), target);
    return archive && `../${archive.name}`;
  }

  async #addPulled(reference: RegistryReference): Promise<StagedFile | undefined> {
    if (this.#options.pull === undefined) return undefined;
    const { label, content, warning } = await this.#options.pull(reference);
    if (warning !== undefined) this.#warnings.add(warning);
    const place = { source: { ...this.#entry.source, describe: () => label }, path: `/${label}` };
    return reference.kind === 'module'
      ? this.#addCopy(place, content, '.json', 'json')
      : this.#addCopy(place, content, '.tgz', 'archive');
  }

  async #folderFor(document: Document): Promise<ConfigFolder> {
    const config = await findConfig(document, this.#options.limits);
    const isLinted = document.standsFor === undefined;
    const mayLack = this.#options.resourceTypes !== undefined && !isParameterFile(document.path);
    const lacking = mayLack ? await lackingExtensions(document, config) : [];
    const owner = lacking.length > 0 && this.#keyOf(document);
    const key = JSON.stringify([config && this.#keyOf(config), isLinted, owner]);
    if (config && !this.#folders.has(key)) this.#reserve(heapFor(config.text.length));
    const folder = this.#folders.get(key) ?? {
      name: `c${this.#folders.size}`,
      config,
      isLinted,
      extensions: new Map<string, string>(),
      lacking,
    };
    this.#folders.set(key, folder);
    return folder;
  }

  async #addArchive(from: TextFile, offset: number, path: string): Promise<StagedFile> {
    const [place, content] = await findReferenced(from, offset, path).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(error.kind, error.reason, `${error.message}. ${MANIFEST_REMEDY}`);
    });
    return this.#addCopy(place, content, '.tgz', 'archive');
  }

  async #addCopy(place: Place, content: SourceFile, ending: string, format: DataFormat): Promise<StagedFile> {
    const key = `${format}${ending} ${this.#keyOf(place)}`;
    if (!this.#files.has(key)) this.#reserve(await this.#options.documents.checkData(place, content, format));
    return this.#add(key, 'c0', ending, { label: describePlace(place), content });
  }

  #add(
    key: string,
    folder: string,
    ending: string,
    details: Pick<StagedFile, 'label' | 'content' | 'document'>,
  ): StagedFile {
    const file = this.#files.get(key) ?? {
      name: `${folder}/f${this.#files.size}${ending}`,
      edits: [],
      modules: new Map<string, StagedFile>(),
      imports: [],
      ...details,
    };
    this.#files.set(key, file);
    return file;
  }
}
