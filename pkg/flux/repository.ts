// Whether two source objects follow the same thing, however each of them spells it.
import type { FluxSource } from './sources.ts';

/** Equal for two sources of one kind that fetch the same branch, tag or commit of one repository. */
export function upstreamOf({ spec }: FluxSource): string | undefined {
  return spec?.url === undefined ? undefined : `${repositoryOf(spec.url)} ${referenceOf(spec.url, spec.ref)}`;
}

/** `main@sha1:…` and `refs/heads/main@sha1:…` are one commit. */
export function isSameRevision(one: string | undefined, other: string | undefined): boolean {
  return one !== undefined && one.split('@').at(-1) === other?.split('@').at(-1);
}

/** Git servers offer one repository over HTTPS and SSH, with and without `.git`, and in any case. */
function repositoryOf(text: string): string {
  const url = URL.parse(text);
  if (url === null) return text;
  const host = url.protocol === 'ssh:' ? url.hostname : url.host;
  return (host + url.pathname.replace(/(\.git)?\/*$/, '')).toLowerCase();
}

/** In source-controller's order of precedence, and with its defaults. */
function referenceOf(url: string, reference: Record<string, string | undefined> = {}): string {
  const { commit, digest, name, semver, semverFilter = '', tag, branch } = reference;
  const exact = commit ?? digest ?? name;
  if (exact) return exact;
  if (semver) return `${semver} ${semverFilter}`;
  if (url.startsWith('oci:')) return tag ?? 'latest';
  return tag ? `refs/tags/${tag}` : `refs/heads/${branch ?? 'master'}`;
}
