import { SOURCE_KINDS } from '../../pkg/flux/sources.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import { shellWord } from '../../pkg/base/shell.ts';
import type { Step } from './scaffold.ts';

export interface GitSource {
  name: string;
  namespace: string;
  /** In a form that Flux accepts. */
  url: string;
  branch: string;
  secretRef?: string;
}

/** Flux's form of a Git URL, and whether credentials had to be taken out of it. */
export function fluxUrl(written: string): { url: string; hadCredentials: boolean } | undefined {
  const [, host, path] = /^([\w.-]+@[\w.-]+):\/?(.+)$/.exec(written) ?? [];
  const url = /[\s\p{Cc}]/u.test(written)
    ? null
    : URL.parse(host && path ? `ssh://${host}/${path}` : written);
  if (!url?.host || !['http:', 'https:', 'ssh:'].includes(url.protocol)) return undefined;
  const whole = url.href;
  url.password = '';
  // Over HTTP a user name is often a token.
  if (url.protocol !== 'ssh:') url.username = '';
  return { url: url.href, hadCredentials: url.href !== whole };
}

export function sourceManifest(source: GitSource): KubeObject & { spec: object } {
  const { name, namespace, url, branch } = source;
  const { apiVersion, kind } = SOURCE_KINDS.GitRepository;
  const secret = secretOf(source);
  const spec = { url, ref: { branch }, secretRef: secret && { name: secret }, interval: '1m' };
  return { apiVersion, kind, metadata: { name, namespace }, spec };
}

export function credentialSteps(source: GitSource): Step[] {
  const secret = secretOf(source);
  if (secret === undefined) return [];
  const create = `flux -n ${source.namespace} create secret git ${secret} --url=${shellWord(source.url)}`;
  return isSsh(source)
    ? [
        {
          purpose: 'Make a key for Flux, and add what this prints to the repository as a deploy key:',
          commands: [create],
        },
      ]
    : [
        {
          purpose: 'Give Flux access to the repository:',
          commands: [`${create} --username=git --password="$TOKEN"`],
        },
      ];
}

/** Flux cannot use SSH without a key. */
function secretOf(source: GitSource): string | undefined {
  return source.secretRef ?? (isSsh(source) ? `${source.name}-auth` : undefined);
}

function isSsh({ url }: GitSource): boolean {
  return url.startsWith('ssh:');
}
