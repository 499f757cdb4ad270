import { shellWord } from '../../pkg/base/shell.ts';
import type { Permission } from '../../pkg/kube/access-review.ts';
import { groupPermission } from '../../release/grant.ts';
import { releaseManifest } from '../release/manifest.ts';
import type { Checkout } from './checkout.ts';
import { grantSteps } from './grant-steps.ts';
import { RELEASES_FILE, type Scaffold, SOURCE_FILE, type Step } from './scaffold.ts';
import { credentialSteps, type GitSource, sourceManifest } from './source.ts';
import { bicepFiles, STAGES } from './starter-files.ts';

/** The pods run in the namespace `<name>-prod-<name>`, which may have 63 characters. */
export const MAX_NAME_LENGTH = 28;

/** The types that hold data, in both of Radius's models. One slip in a template must not delete production's. */
const DATA_STORES = [
  'Applications.Datastores/*/*',
  'Applications.Dapr/stateStores/*',
  'Radius.Data/*/*',
  'Radius.Compute/persistentVolumes/*',
];

/** Each stage has a release, a Radius group and Kubernetes namespaces of its own. */
export function starter(
  source: Omit<GitSource, 'url'> & { url?: string },
  checkout: Checkout | undefined,
): Scaffold {
  const { name, namespace, url = `https://git.example.invalid/${name}.git` } = source;
  if (!/^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(name) || name.length > MAX_NAME_LENGTH) {
    throw new Error(
      `${JSON.stringify(name)} cannot name an application: give --name up to ${MAX_NAME_LENGTH} lower-case letters, digits and hyphens, starting with a letter`,
    );
  }
  const releases = Object.keys(STAGES).map((stage) =>
    releaseManifest(
      { name: `${name}-${stage}`, namespace },
      {
        sourceRef: { kind: 'GitRepository', name },
        path: `./${checkout?.prefix ?? ''}${stage}`,
        interval: '10m',
        prune: true,
        retain: stage === 'prod' ? DATA_STORES : undefined,
      },
    ),
  );
  const complete = { ...source, url };
  const plugin = `flux radius -n ${namespace}`;
  return {
    files: bicepFiles(name),
    manifests: { [SOURCE_FILE]: [sourceManifest(complete)], [RELEASES_FILE]: releases },
    warnings: source.url
      ? []
      : [`there is no --url and no remote origin that Flux can fetch, so ${SOURCE_FILE} has a placeholder`],
    steps: [
      ...(source.url ? [] : [{ purpose: `Put the repository's URL in ${SOURCE_FILE}.`, commands: [] }]),
      pushStep(source, checkout),
      ...credentialSteps(complete),
      ...grantSteps(
        namespace,
        releases.flatMap(({ metadata }) => stagePermissions(metadata.name)),
      ),
      {
        purpose: 'Create the source and the releases, once:',
        commands: [`kubectl apply -f ${SOURCE_FILE} -f ${RELEASES_FILE}`],
      },
      {
        purpose: 'Follow the deployment. From now on, a push is enough:',
        commands: [`${plugin} reconcile ${name}-dev --with-source`, `${plugin} tree ${name}-dev`],
      },
    ],
  };
}

/** A stage declares its own environment, whose namespace has the name of the release and its group. */
function stagePermissions(name: string): Permission[] {
  return [
    groupPermission('deploy', name),
    groupPermission('administer', name),
    { verb: 'create', group: 'apps', resource: 'deployments', namespace: name },
  ];
}

function pushStep({ url, branch }: { url?: string; branch: string }, checkout: Checkout | undefined): Step {
  const hasRemote = checkout?.origin !== undefined;
  return {
    purpose: 'Push the files:',
    commands: [
      ...(checkout ? [] : [`git init --initial-branch=${shellWord(branch)}`]),
      ...(hasRemote ? [] : [`git remote add origin ${url ? shellWord(url) : '<URL>'}`]),
      `git add bicepconfig.json bicep ${Object.keys(STAGES).join(' ')} flux`,
      "git commit -m 'Deploy to Radius'",
      `git push -u origin ${shellWord(`HEAD:${branch}`)}`,
    ],
  };
}
