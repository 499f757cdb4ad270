import type { KubeObject } from '../../pkg/kube/objects.ts';

/** What `init` writes and says. Paths are from the repository's root. */
export interface Scaffold {
  files: Record<string, string>;
  /** Kubernetes objects, by the path of their file. */
  manifests: Record<string, KubeObject[]>;
  /** What was found, and what was decided. */
  notes?: string[];
  warnings: string[];
  steps: Step[];
}

export interface Step {
  purpose: string;
  commands: string[];
}

export const NAMESPACES_FILE = 'flux/namespaces.yaml';
export const SOURCE_FILE = 'flux/source.yaml';
export const RELEASES_FILE = 'flux/releases.yaml';

/** The nearest name that Kubernetes and Radius both accept. It is empty if there is none. */
export function toName(text: string, maxLength: number): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, maxLength)
    .replace(/-$/, '');
}

export function formatSteps(steps: Step[]): string {
  const format = ({ purpose, commands }: Step, index: number): string =>
    `${index + 1}. ${purpose}\n${commands.map((command) => `     ${command}\n`).join('')}`;
  return `\nNext steps:\n\n${steps.map(format).join('\n')}`;
}
