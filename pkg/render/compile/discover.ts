import { distance } from 'fastest-levenshtein';
import picomatch from 'picomatch';
import { isParameterFile } from '../../bicep/stage/paths.ts';
import { stalled } from '../../base/failure.ts';
import { accentForms, caseHint, explainAbsence } from '../../base/source/find.ts';
import { extensionOf, joinPath, resolvePath, type Source } from '../../base/source/tree.ts';

export interface Selection {
  /** A folder, one parameter file, or one template. */
  path: string;
  /** Globs under `path`. */
  include?: string[];
  exclude?: string[];
}

export interface Discovery {
  /** Parameter files, or the one template that the path names. */
  paths: string[];
  /** Why there are none. */
  emptyBecause: string;
  warnings: string[];
}

/** A file that is no parameter file, but whose name looks like a slip for one. */
export interface MisnamedFile {
  path: string;
  likelyName: string;
}

const ENDING = '.bicepparam';
const MOST_TYPOS = 3;
/** These endings set a parameter file aside on purpose. */
const SET_ASIDE = /\.(bak|disabled|example)$/i;
/** tar on macOS puts each file's attributes in a second file, named ._<file>. */
const ATTRIBUTES = /(^|\/)\._[^/]*$/;

export async function discover(
  source: Source,
  { path: written, include = [], exclude = [] }: Selection,
): Promise<Discovery> {
  const resolved = resolvePath('', written);
  if (resolved === undefined) {
    throw stalled(
      'PathNotFound',
      `the path ${JSON.stringify(written)} leaves the source: write it from the source's root`,
    );
  }
  const path = await existingForm(source, resolved);
  const label = source.describe(path) || './';
  if (await source.tree.file(path)) {
    if (isParameterFile(path) || extensionOf(path) === '.bicep')
      return { paths: [path], emptyBecause: `${label} says "using none"`, warnings: [] };
    throw stalled(
      'PathNotFound',
      `${label} is not a folder, a .bicepparam file or a .bicep file: name one of those`,
    );
  }
  if (!(await source.tree.hasFolder(path))) {
    throw stalled(
      'PathNotFound',
      `${label} does not exist: ${await pathRemedy(source, path)}. Nothing was deleted; to prune all that a folder held, leave a file such as .gitkeep in it`,
    );
  }

  const files = (await source.tree.list(path)).filter((file) => !ATTRIBUTES.test(file));
  const parameterFiles = files.filter(isParameterFile);
  const isSelected = selects({ path, include, exclude });
  const isExcluded = matcher(exclude);
  const underPath = (file: string): string => (path === '' ? file : file.slice(path.length + 1)).normalize();
  const paths = parameterFiles.filter(isSelected);

  const link = (await source.tree.links?.(path))?.find(
    (each) =>
      each.files?.some((file) => isParameterFile(file) && isSelected(file)) ??
      !isExcluded(underPath(each.path)),
  );
  if (link) {
    throw stalled(
      'PathNotFound',
      `${source.describe(link.path)} is a symbolic link, which Flux leaves out of artifacts, so what it deploys would count as deleted: commit a copy in its place, or exclude it`,
    );
  }
  const warnings = misnamedFiles(files)
    .filter(({ likelyName }) => isSelected(likelyName))
    .map(
      (file) =>
        `${source.describe(file.path)} is not deployed: if it is a parameter file, rename it to ${source.describe(file.likelyName)}`,
    );

  if (paths.length < parameterFiles.length)
    return { paths, warnings, emptyBecause: `include and exclude select no parameter file in ${label}` };
  const advice = files.some((file) => extensionOf(file) === '.bicep')
    ? ', so nothing is deployed and what was is pruned: add a .bicepparam file for each template to deploy'
    : '';
  return { paths, warnings, emptyBecause: `${label} holds no parameter file${advice}` };
}

/** Tells whether a file would be deployed, whether or not it exists. */
export function selects({ path: written, include = [], exclude = [] }: Selection): (file: string) => boolean {
  const path = joinPath('', written).normalize();
  const folder = path === '' ? '' : `${path}/`;
  const [isIncluded, isExcluded] = [matcher(include.length > 0 ? include : ['**']), matcher(exclude)];
  return (anyForm) => {
    const file = anyForm.normalize();
    if (file === path) return true;
    const underPath = file.slice(folder.length);
    return (
      isParameterFile(file) && file.startsWith(folder) && isIncluded(underPath) && !isExcluded(underPath)
    );
  };
}

/** A file whose likely name is taken is not among them: it is a copy or a template of that one. */
export function misnamedFiles(files: string[]): MisnamedFile[] {
  const taken = new Set(files);
  return files.flatMap((path) => {
    if (isParameterFile(path) || SET_ASIDE.test(path) || ATTRIBUTES.test(path)) return [];
    const stem = stemOf(path);
    return stem === undefined || taken.has(stem + ENDING) ? [] : { path, likelyName: stem + ENDING };
  });
}

/** What comes before an ending that has something added to it, has lost its dot, or is misspelt. */
function stemOf(path: string): string | undefined {
  const added = /^(.*[^/])\.bicepparam[^/]*$/is.exec(path) ?? /^(.*?[^/])[,_ -]?bicepparams?$/is.exec(path);
  if (added) return added[1];
  // The ending may have one more dot in it, as in .bicep.param.
  const splits = [/^(.*[^/])(\.[^/.]+)$/s.exec(path), /^(.*[^/])(\.[^/.]+\.[^/.]+)$/s.exec(path)];
  return splits.find((split) => distance(split?.[2]?.toLowerCase() ?? '', ENDING) <= MOST_TYPOS)?.[1];
}

async function existingForm({ tree }: Source, path: string): Promise<string> {
  const forms = accentForms(path);
  if (forms.length === 1) return path;
  for (const form of forms) if ((await tree.hasFolder(form)) || (await tree.file(form))) return form;
  return path;
}

async function pathRemedy(source: Source, path: string): Promise<string> {
  if (path.includes('\\')) return 'write / for each backslash';
  const link = await source.tree.linkOn?.(path);
  if (link !== undefined) return explainAbsence([{ source, path }]);
  return (await source.tree.whyLeftOut?.(path)) ?? (await caseHint({ source, path })) ?? 'correct the path';
}

function matcher(globs: string[]): (path: string) => boolean {
  // In a list, a negation would not take back what another glob has matched.
  const negated = globs.find((glob) => /^!(?!\()/.test(glob));
  if (negated !== undefined) {
    throw stalled(
      'PathNotFound',
      `the glob ${JSON.stringify(negated)} is negated: choose files with include, and leave them out with exclude`,
    );
  }
  const patterns = globs
    .filter((glob) => glob !== '')
    .map(
      (glob) =>
        glob
          .normalize()
          .replace(/^(\.(\/|$)|\/)+/, '')
          .replace(/\/$/, '') || '**',
    );
  // A glob that matches a folder matches all that is in it.
  return picomatch(
    patterns.flatMap((glob) => [glob, `${glob}/**`]),
    // Without the flag, no wildcard would match a line break in a name.
    { dot: true, flags: 's' },
  );
}
