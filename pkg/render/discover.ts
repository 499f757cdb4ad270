import picomatch from 'picomatch';
import { isParameterFile } from '../bicep/stage/paths.ts';
import { stalled } from '../base/failure.ts';
import { accentForms, caseHint } from '../base/source/find.ts';
import { extensionOf, resolvePath, type Source } from '../base/source/tree.ts';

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
}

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
      return { paths: [path], emptyBecause: `${label} says "using none"` };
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

  // tar on macOS puts each file's attributes in a second file, named ._<file>.
  const files = (await source.tree.list(path)).filter((file) => !/(^|\/)\._[^/]*$/.test(file));
  const parameterFiles = files.filter(isParameterFile);
  const [isIncluded, isExcluded] = [matcher(include.length > 0 ? include : ['**']), matcher(exclude)];
  const paths = parameterFiles.filter((file) => {
    const relative = (path === '' ? file : file.slice(path.length + 1)).normalize();
    return isIncluded(relative) && !isExcluded(relative);
  });

  if (paths.length < parameterFiles.length)
    return { paths, emptyBecause: `include and exclude select no parameter file in ${label}` };
  const template = files.find((file) => extensionOf(file) === '.bicep');
  const advice =
    template === undefined
      ? ''
      : `, so nothing is deployed and what was is pruned: to deploy ${source.describe(template)}, add a .bicepparam file that uses it`;
  return { paths, emptyBecause: `${label} holds no parameter file${advice}` };
}

async function existingForm({ tree }: Source, path: string): Promise<string> {
  const forms = accentForms(path);
  if (forms.length === 1) return path;
  for (const form of forms) if ((await tree.hasFolder(form)) || (await tree.file(form))) return form;
  return path;
}

async function pathRemedy(source: Source, path: string): Promise<string> {
  if (path.includes('\\')) return 'write / for each backslash';
  return (await caseHint({ source, path })) ?? 'correct the path';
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
