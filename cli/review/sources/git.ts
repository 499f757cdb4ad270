import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { promisify } from 'node:util';
import { folderTree } from '../../../pkg/base/source/folder-tree.ts';
import { errorCode } from '../../../pkg/base/thrown.ts';
import { newestTag } from './semver.ts';
import { asPacked } from './source-ignore.ts';
import type { Fetched, SourceSpec } from './source-spec.ts';

type Git = (...args: string[]) => Promise<string>;

/** Checks out what a GitRepository names into a new folder, with the user's own Git and its credentials. */
export async function fetchGit(spec: SourceSpec, folder: string, signal: AbortSignal): Promise<Fetched> {
  const { url = '', ref = {}, include = [] } = spec;
  if (!/^(https?|ssh):\/\//.test(url)) throw new Error('its url must start with https://, http:// or ssh://');
  if (include.length > 0) throw new Error('it includes other repositories, which only Flux can put together');
  await mkdir(folder);
  const git = gitIn(folder, signal);
  await git('init', '--quiet');
  await git('remote', 'add', '--', 'origin', url);

  if (ref.commit !== undefined && !/^[0-9a-f]{7,64}$/i.test(ref.commit))
    throw new Error('its ref.commit is not the hash of a commit');
  const wanted = ref.commit ?? (await referenceName(ref, git));
  await git('fetch', '--depth=1', '--', 'origin', wanted);
  await git('checkout', '--detach', 'FETCH_HEAD');
  if (spec.recurseSubmodules) await git('submodule', 'update', '--init', '--recursive');
  const commit = `sha1:${(await git('rev-parse', 'HEAD')).trim()}`;
  return {
    revision: ref.commit === undefined ? `${wanted.replace(/^refs\/(heads|tags)\//, '')}@${commit}` : commit,
    tree: asPacked(await folderTree(folder), 'GitRepository', spec),
  };
}

/** The fields win over each other in Flux's order. */
async function referenceName(
  { name, semver, tag, branch = 'master' }: NonNullable<SourceSpec['ref']>,
  git: Git,
): Promise<string> {
  if (name !== undefined) return name;
  if (semver === undefined) return tag === undefined ? `refs/heads/${branch}` : `refs/tags/${tag}`;
  const tags = (await git('ls-remote', '--tags', '--refs', 'origin')).match(/(?<=\trefs\/tags\/).+/g) ?? [];
  return `refs/tags/${newestTag(tags, semver)}`;
}

function gitIn(cwd: string, signal: AbortSignal): Git {
  // In a Git hook, these variables would turn each command on the user's own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_COMMON_DIR, GIT_OBJECT_DIRECTORY, ...inherited } =
    process.env;
  // The URL comes from a pull request, so it must not name a program or a folder of this machine.
  const env = {
    ...inherited,
    GIT_ALLOW_PROTOCOL: 'https:http:ssh',
    GIT_TERMINAL_PROMPT: '0',
    GIT_LFS_SKIP_SMUDGE: '1',
  };
  const settings = ['-c', 'core.autocrlf=false', '-c', 'core.hooksPath=/dev/null'];
  return async (...args) => {
    try {
      const options = { cwd, env, signal, maxBuffer: Infinity };
      return (await promisify(execFile)('git', [...settings, ...args], options)).stdout;
    } catch (error) {
      if (errorCode(error) === 'ENOENT') throw new Error('git is not installed', { cause: error });
      const { stderr = '' } = error as { stderr?: string };
      const said = /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? stderr.trim();
      throw new Error(`git ${args[0] ?? ''} failed: ${said.replace(/\/\/[^/\s]*@/g, '//')}`, {
        cause: error,
      });
    }
  };
}
