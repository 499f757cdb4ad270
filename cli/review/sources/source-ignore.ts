// Which files source-controller leaves out of an artifact. Its patterns look like Git's, but it judges each file
// alone, so a later line can take a file back from a folder that an earlier one has left out.
import { memo } from '../../../pkg/base/memo.ts';
import { type FileTree, foldersAbove, joinPath } from '../../../pkg/base/source/tree.ts';
import type { SourceKind } from '../../../pkg/flux/sources.ts';

const IGNORE_FILE = '.sourceignore';

interface Rule {
  /** It matches the whole path of a file. */
  pattern: RegExp;
  keeps: boolean;
  /** Why a file that it matches is left out, and the remedy. */
  reason: string;
}

const TAKE_BACK = `rename it, or take it back in with a ! line in ${IGNORE_FILE}`;
const byDefault = (patterns: string): Rule[] =>
  parseRules(
    patterns.replace(/\s+/g, '\n'),
    '',
    () => `by default Flux leaves such files out of artifacts: ${TAKE_BACK}`,
  );

const GIT_FILES = byDefault('.gitignore .gitmodules .gitattributes');
/** They apply only to a source that has no pattern of its own, in any folder. */
const DEFAULTS = byDefault(`*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip
  .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml
  codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml`);

/** The fields of a source that leave files out. */
export interface Omissions {
  ignore?: string;
  sparseCheckout?: string[];
}

/** The files that an artifact of this kind of source would hold. */
export function asPacked(tree: FileTree, kind: SourceKind, omissions: Omissions = {}): FileTree {
  if (kind === 'ConfigMap' || kind === 'ExternalArtifact') return tree;
  const whyLeftOut = judge(tree, kind === 'Bucket', omissions);
  const kept = async (paths: string[]): Promise<string[]> => {
    const reasons = await Promise.all(paths.map(whyLeftOut));
    return paths.filter((_, index) => reasons[index] === undefined);
  };
  const list = async (folder: string): Promise<string[]> => kept(await tree.list(folder));
  return {
    ...tree,
    list,
    file: async (path) => ((await whyLeftOut(path)) === undefined ? tree.file(path) : undefined),
    // As in Git, a folder exists while it holds a file.
    hasFolder: async (path) => path === '' || ((await tree.hasFolder(path)) && (await list(path)).length > 0),
    async links(folder) {
      const links = (await tree.links?.(folder)) ?? [];
      const paths = new Set(await kept(links.map(({ path }) => path)));
      return links.filter(({ path }) => paths.has(path));
    },
    async whyLeftOut(path) {
      if (await tree.file(path)) return whyLeftOut(path);
      if (!(await tree.hasFolder(path))) return undefined;
      const [first] = await tree.list(path);
      return first === undefined ? 'the folder is empty, so Git does not have it' : whyLeftOut(first);
    },
  };
}

function judge(
  tree: FileTree,
  isBucket: boolean,
  { ignore = '', sparseCheckout = [] }: Omissions,
): (path: string) => Promise<string | undefined> {
  const ofSpec = parseRules(
    ignore,
    '',
    () => "the source's spec.ignore leaves it out of artifacts: change that",
  );
  const checkedOut = sparseCheckout.map((folder) => joinPath('', folder));
  const isCheckedOut = (path: string): boolean =>
    checkedOut.length === 0 || checkedOut.some((folder) => path.startsWith(folder));
  const byFolder = new Map<string, Promise<Rule[]>>();
  const rulesIn = (folder: string): Promise<Rule[]> =>
    memo(byFolder, folder, async () => {
      const path = joinPath(folder, IGNORE_FILE);
      const bytes = isCheckedOut(path) ? await (await tree.file(path))?.read() : undefined;
      const reason = (line: number): string =>
        `line ${line} of ${path} leaves it out of artifacts: change that line`;
      return parseRules(bytes?.toString() ?? '', folder, reason);
    });
  // This walks the whole source, so it is asked only for a file that the defaults match.
  let searching: Promise<boolean> | undefined;
  const search = async (): Promise<boolean> => {
    const files = (await tree.list('').catch(() => [])).filter((path) => path.endsWith(`/${IGNORE_FILE}`));
    const rules = await Promise.all(files.map((path) => rulesIn(path.slice(0, -IGNORE_FILE.length - 1))));
    return rules.flat().length > 0;
  };

  return async (path) => {
    if (!isCheckedOut(path))
      return "the source's sparseCheckout leaves it out of artifacts: add its folder there";
    const folders = isBucket ? [''] : [...foldersAbove(path)].reverse();
    const own = [...(await Promise.all(folders.map(rulesIn))).flat(), ...ofSpec];
    const matches = ({ pattern }: Rule): boolean => pattern.test(path);
    const last = own.findLast(matches) ?? (isBucket ? undefined : GIT_FILES.find(matches));
    if (last) return last.keeps ? undefined : last.reason;
    const fallback = isBucket || own.length > 0 ? undefined : DEFAULTS.find(matches);
    return fallback && !(await (searching ??= search())) ? fallback.reason : undefined;
  };
}

function parseRules(text: string, folder: string, reason: (line: number) => string): Rule[] {
  return text.split(/\r?\n/).flatMap((line, index) => {
    if (line.startsWith('#') || line.trim() === '') return [];
    const keeps = line.startsWith('!');
    const glob = line.slice(keeps ? 1 : 0).replace(/(?<![\\ ]) +$/, '');
    return { pattern: toRegExp(glob, folder), keeps, reason: reason(index + 1) };
  });
}

const NOTHING = /(?!)/;

/** A pattern matches a file, or any folder above it. One with a slash before its end starts at its own folder. */
function toRegExp(glob: string, folder: string): RegExp {
  const body = glob.replace(/\/$/, '');
  const names = body.includes('/')
    ? body.split('/').filter((name) => name !== '')
    : ['**', body.replace(/\*+/g, '*')];
  if (names.at(-1) === '**') names.pop();
  if (names.length === 0 || names.some((name) => name !== '**' && name.includes('**'))) return NOTHING;
  const parts = names.map((name) => (name === '**' ? '(?:[^/]+/)*' : `${nameToRegExp(name)}/`));
  const start = folder === '' ? '' : `${literal(folder)}/`;
  try {
    return new RegExp(`^${start}${parts.join('').slice(0, -1)}${glob.endsWith('/') ? '/' : '(?:/|$)'}`, 'u');
  } catch {
    // Flux does not refuse a malformed pattern either.
    return NOTHING;
  }
}

function nameToRegExp(name: string): string {
  return name.replace(/\\(.)|\[\^?(?:\\.|[^\]\\])+\]|./gsu, (part, escaped?: string) => {
    if (part === '*') return '[^/]*';
    if (part === '?') return '[^/]';
    return escaped === undefined && part.startsWith('[') ? `(?!/)${part}` : literal(escaped ?? part);
  });
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
