import type { Place, SourceFile } from './tree.ts';

/** From source-controller's defaults. A `.sourceignore` or `spec.ignore` replaces them. */
const IGNORED_BY_FLUX = /\.(jpe?g|gif|png|wmv|flv|tar\.gz|zip)$|(^|\/)\.(github|circleci)\//;

/** An accent is one character or two, as the program that wrote it chose, and looks the same. */
export function accentForms(path: string): string[] {
  return [...new Set([path, path.normalize('NFC'), path.normalize('NFD')])];
}

export async function findFile({ source, path: written }: Place): Promise<[Place, SourceFile] | undefined> {
  for (const path of accentForms(written)) {
    const file = await source.tree.file(path);
    if (file) return [{ source, path }, file];
  }
  return undefined;
}

/** The likely remedy for a file that is in none of these places, though its author may well see it there. */
export async function explainAbsence(places: Place[]): Promise<string> {
  for (const { source, path } of places) {
    const link = await source.tree.linkOn?.(path);
    if (link !== undefined)
      return `${source.describe(link)} is a symbolic link, which Flux leaves out of artifacts: commit a copy in its place`;
    const hint = (await source.tree.whyLeftOut?.(path)) ?? (await caseHint({ source, path }));
    if (hint !== undefined) return hint;
  }
  if (places.some(({ path }) => IGNORED_BY_FLUX.test(path)))
    return 'by default Flux leaves such files out of artifacts: rename it, or take it back in with a ! line in .sourceignore';
  return 'commit it, or correct the path. If it is a symbolic link, which Flux leaves out of artifacts, commit a copy';
}

/** macOS and Windows ignore letter case, so such a path works on its author's machine. */
export async function caseHint({ source, path }: Place): Promise<string | undefined> {
  // A folder on disk may hold some that cannot be read, which is no reason to hide the real error.
  const files = await source.tree.list('').catch(() => []);
  const wanted = `${path.toLowerCase()}/`;
  const actual = files.find((file) => `${file.toLowerCase()}/`.startsWith(wanted))?.slice(0, path.length);
  return actual === undefined || actual === path
    ? undefined
    : `match the letter case of ${source.describe(actual)}`;
}
