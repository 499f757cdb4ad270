// The order in which Radius's own controller lets go of resources without deleting them.
import { shellWord } from '../../pkg/base/shell.ts';
import type { ConfigEntry } from './gitops-config.ts';
import { RELEASES_FILE, type Step } from './scaffold.ts';

const RADIUS = 'kubectl -n radius-system';
const NO_FINALIZERS = `--type=merge -p '{"metadata":{"finalizers":null}}'`;

export function handoverSteps(
  configFile: string,
  entries: ConfigEntry[],
  { name, namespace }: { name: string; namespace: string },
): Step[] {
  return [
    {
      purpose: `Review ${RELEASES_FILE}. Parameters that are not strings, which Radius dropped, will now take effect.\n   The releases expect this source (--name and -n choose another):`,
      commands: [`flux -n ${namespace} get sources git ${name}`],
    },
    {
      purpose: 'Remove the whole file. If you only remove entries, Radius deletes their resources:',
      commands: [
        `git rm -- ${shellWord(configFile)}`,
        `git add ${RELEASES_FILE}`,
        "git commit -m 'Deploy with flux-radius'",
        'git push',
        `flux -n ${namespace} reconcile source git ${name}`,
      ],
    },
    {
      purpose: "Stop Radius's controller. Applications keep running:",
      commands: [
        `${RADIUS} scale deployment controller --replicas=0`,
        `${RADIUS} wait --for=delete pod -l app.kubernetes.io/name=controller --timeout=2m`,
      ],
    },
    {
      purpose: 'Remove its objects, finalizers first, since those delete the resources:',
      commands: entries.flatMap(forgetCommands),
    },
    { purpose: 'Start it again:', commands: [`${RADIUS} scale deployment controller --replicas=1`] },
    {
      purpose: 'Create the releases, and remove takeOwnership once they are ready:',
      commands: [`kubectl apply -f ${RELEASES_FILE}`, `flux radius -n ${namespace} get --watch`],
    },
  ];
}

/** One chain, so that nothing is deleted unless the finalizers are gone. */
export function forgetCommands({ name, namespace }: Pick<ConfigEntry, 'name' | 'namespace'>): string[] {
  const kubectl = `kubectl -n ${shellWord(namespace)}`;
  const owned = `jsonpath={.items[?(@.metadata.ownerReferences[0].name==${JSON.stringify(name)})].metadata.name}`;
  const template = shellWord(`deploymenttemplate/${name}`);
  return [
    `${kubectl} patch deploymentresource ${NO_FINALIZERS} \\`,
    `  $(${kubectl} get deploymentresources -o ${shellWord(owned)}) &&`,
    `  ${kubectl} patch ${template} ${NO_FINALIZERS} &&`,
    `  ${kubectl} delete ${template}`,
  ];
}
