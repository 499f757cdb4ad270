// Tells the templates that are deployed from those that are modules, recipes or not for Radius at all.
import { Failure } from '../../../pkg/base/failure.ts';
import { findFile } from '../../../pkg/base/source/find.ts';
import { extensionOf, folderOf, type Place, resolvePath } from '../../../pkg/base/source/tree.ts';
import { type Document, DocumentReader } from '../../../pkg/bicep/scan/document.ts';
import { OTHER_VENDORS, RADIUS_TYPE } from '../../../pkg/bicep/stage/mend.ts';
import { isParameterFile } from '../../../pkg/bicep/stage/paths.ts';

export interface EntryTemplate {
  document: Document;
  /** It and the modules that it reaches in the folder. */
  reached: Document[];
  /** Those that use it. */
  parameterFiles: Document[];
}

export interface Survey {
  entries: EntryTemplate[];
  /** The parameter files that would deploy something other than an entry, or that cannot be read. */
  otherParameterFiles: string[];
  /** Why each template is left out that is neither an entry nor a module. */
  leftOut: string[];
  /** The faults of the files that cannot be read. */
  faults: string[];
  /** Every file in the folder that could be deployed. */
  files: string[];
}

/** Other people's packages, the folders that Flux leaves out of artifacts, and macOS's attribute files. */
const NEVER_DEPLOYED = /(^|\/)(node_modules\/|\.github\/|\.circleci\/|\._[^/]*$)/;

/** Any type with a capitalised namespace that is not a cloud's. Those of Kubernetes are in lower case. */
const MAYBE_RADIUS = /^(?!Microsoft\.|AWS\.)[A-Z]\w*\.\w+\//;

export async function survey({ source, path }: Place, ignored = new Set<string>()): Promise<Survey> {
  const files = (await source.tree.list(path)).filter(
    (file) => !NEVER_DEPLOYED.test(file) && !ignored.has(file),
  );
  const reader = new DocumentReader();
  const documents = new Map<string, Document>();
  const faults: string[] = [];
  for (const file of files.filter((each) => extensionOf(each) === '.bicep' || isParameterFile(each))) {
    const content = await source.tree.file(file);
    try {
      if (content) documents.set(file, await reader.read({ source, path: file }, content));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      faults.push(error.message);
    }
  }

  async function resolve(from: Document, written: string | undefined): Promise<Document[]> {
    const target = written === undefined ? undefined : resolvePath(folderOf(from.path), written);
    const [place] = (target !== undefined && (await findFile({ source, path: target }))) || [];
    const document = place && documents.get(place.path);
    return document ? [document] : [];
  }
  const modules = new Map<Document, Document[]>();
  const users = new Map<Document, Document[]>();
  for (const document of documents.values()) {
    const calls = document.scan.references.filter(({ kind }) => kind === 'module');
    modules.set(document, (await Promise.all(calls.map((call) => resolve(document, call.path)))).flat());
    for (const template of await resolve(document, document.scan.usings[0]?.path))
      users.set(template, [...(users.get(template) ?? []), document]);
  }

  const called = new Set([...modules.values()].flat());
  const entries: EntryTemplate[] = [];
  const leftOut: string[] = [];
  for (const document of documents.values()) {
    const parameterFiles = users.get(document) ?? [];
    if (isParameterFile(document.path) || (called.has(document) && parameterFiles.length === 0)) continue;
    // A set visits what is added while it is being iterated, and each file once.
    const reached = new Set([document]);
    for (const each of reached) for (const module of modules.get(each) ?? []) reached.add(module);
    const reason = whyNoEntry(document, [...reached]);
    if (reason === undefined) entries.push({ document, reached: [...reached], parameterFiles });
    else leftOut.push(`${source.describe(document.path)} ${reason}, so it is left out`);
  }

  const harmless = new Set([
    ...entries.flatMap(({ parameterFiles }) => parameterFiles),
    ...documents.values().filter(({ scan }) => scan.usings.length > 0 && scan.usings[0]?.path === undefined),
  ]);
  const harmlessPaths = new Set(harmless.values().map((each) => each.path));
  const otherParameterFiles = files.filter((file) => isParameterFile(file) && !harmlessPaths.has(file));
  return { entries, otherParameterFiles, leftOut, faults, files };
}

/** The types of Radius and of the user's own that the templates name, without their API versions. */
export function typesOf(entries: EntryTemplate[]): string[] {
  const written = entries.flatMap(({ reached }) => reached).flatMap(({ scan }) => scan.resourceTypes);
  return [
    ...new Set(written.filter((type) => MAYBE_RADIUS.test(type)).map((type) => type.replace(/@.*/s, ''))),
  ];
}

/** Radius passes `context` to a recipe, and takes its `result`. A recipe need not use both. */
function whyNoEntry({ scan }: Document, reached: Document[]): string | undefined {
  const declaresRadius = reached.some(declaresRadiusResources);
  const takesContext = scan.declarations.has('param context');
  const givesResult = scan.declarations.has('output result');
  const takesTarget = ['environment', 'application'].some((name) => scan.declarations.has(`param ${name}`));
  if ((takesContext && (givesResult || !takesTarget)) || (givesResult && !declaresRadius))
    return 'is a recipe';
  return declaresRadius ? undefined : 'declares no Radius resource';
}

/** A type of the user's own is known by the extension that it needs. */
function declaresRadiusResources({ scan }: Document): boolean {
  const hasOwnExtension =
    scan.extensions.some(({ name }) => name !== 'radius' && !OTHER_VENDORS.has(name)) ||
    scan.references.some(({ kind }) => kind === 'extension');
  return scan.resourceTypes.some(
    (type) => RADIUS_TYPE.test(type) || (hasOwnExtension && MAYBE_RADIUS.test(type)),
  );
}
