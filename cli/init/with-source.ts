// What the starter and an adopted repository have in common: a new source, and the steps from files to pods.
import type { RadiusRelease } from '../../api/release.ts';
import { shellWord } from '../../pkg/base/shell.ts';
import type { Permission } from '../../pkg/kube/access-review.ts';
import type { KubeObject } from '../../pkg/kube/objects.ts';
import type { Checkout } from './checkout.ts';
import { grantSteps } from './grant-steps.ts';
import { NAMESPACES_FILE, RELEASES_FILE, type Scaffold, SOURCE_FILE, type Step } from './scaffold.ts';
import { credentialSteps, type GitSource, sourceManifest } from './source.ts';

export type NewSource = Omit<GitSource, 'url'> & { url?: string };

export interface Contents extends Pick<Scaffold, 'files' | 'notes'> {
  /** The steps follow the first of them. */
  releases: RadiusRelease[];
  warnings?: string[];
  /** The paths to commit. */
  added: string[];
  permissions: Permission[];
  first?: Step[];
  namespaces: KubeObject[];
  beforeApply?: Step[];
  /** It takes the place of following the deployment. */
  last?: Step;
}

export function withSource(source: NewSource, checkout: Checkout | undefined, contents: Contents): Scaffold {
  const { name, namespace, url = `https://git.example.invalid/${name}.git` } = source;
  const { files, releases, notes, warnings = [], first = [], beforeApply = [], namespaces } = contents;
  const complete = { ...source, url };
  const [plugin, release] = [`flux radius -n ${namespace}`, releases[0]?.metadata.name ?? name];
  const noUrl = `there is no --url and no remote origin that Flux can fetch, so ${SOURCE_FILE} has a placeholder`;
  const manifests = {
    ...(namespaces.length > 0 && { [NAMESPACES_FILE]: namespaces }),
    [SOURCE_FILE]: [sourceManifest(complete)],
    [RELEASES_FILE]: releases,
  };
  return {
    files,
    manifests,
    notes,
    warnings: source.url ? warnings : [...warnings, noUrl],
    steps: [
      ...first,
      ...(source.url ? [] : [{ purpose: `Put the repository's URL in ${SOURCE_FILE}.`, commands: [] }]),
      pushStep(source, checkout, contents.added),
      ...credentialSteps(complete),
      ...grantSteps(namespace, contents.permissions),
      ...beforeApply,
      {
        purpose: `Create the source and the ${releases.length > 1 ? 'releases' : 'release'}, once:`,
        commands: [`kubectl apply -f ${Object.keys(manifests).join(' -f ')}`],
      },
      contents.last ?? {
        purpose: 'Follow the deployment. From now on, a push is enough:',
        commands: [`${plugin} reconcile ${release} --with-source`, `${plugin} tree ${release}`],
      },
    ],
  };
}

function pushStep({ url, branch }: NewSource, checkout: Checkout | undefined, added: string[]): Step {
  const hasRemote = checkout?.origin !== undefined;
  return {
    purpose: 'Push the files:',
    commands: [
      ...(checkout ? [] : [`git init --initial-branch=${shellWord(branch)}`]),
      ...(hasRemote ? [] : [`git remote add origin ${url ? shellWord(url) : '<URL>'}`]),
      `git add -- ${added.map(shellWord).join(' ')}`,
      "git commit -m 'Deploy to Radius'",
      `git push -u origin ${shellWord(`HEAD:${branch}`)}`,
    ],
  };
}
