// One release for the templates that a repository has already.
import { shellWord } from '../../../pkg/base/shell.ts';
import { joinPath, type Source } from '../../../pkg/base/source/tree.ts';
import { groupPermission } from '../../../release/grant.ts';
import { releaseManifest } from '../../release/manifest.ts';
import type { Checkout } from '../checkout.ts';
import { RELEASES_FILE, type Scaffold, type Step } from '../scaffold.ts';
import { DATA_STORES } from '../starter.ts';
import { type NewSource, withSource } from '../with-source.ts';
import { manifestsFor } from './manifests.ts';
import { place, type PlacementFlags } from './placement.ts';
import { type Survey, typesOf } from './survey.ts';
import { valuesOf } from './values.ts';

export interface Repository {
  folder: Source;
  checkout: Checkout | undefined;
  /** Whether Git has the templates already. */
  isCommitted: boolean;
}

/** What runs already is not written until its plan has been read, and stays if the adoption is given up. */
const TAKEOVER = { takeOwnership: true, approvePlan: 'manual', deletionPolicy: 'Orphan' };

export async function adoption(
  { folder, checkout, isCommitted }: Repository,
  found: Survey,
  source: NewSource,
  flags: PlacementFlags,
): Promise<Scaffold> {
  const { name, namespace } = source;
  const { entries } = found;
  const prefix = checkout?.prefix ?? '';
  const placement = place(entries, name, flags);
  const manifests = await manifestsFor(typesOf(entries), folder, found.files);
  const values = entries.map((entry) => valuesOf(entry, found.files));
  const created = values.flatMap((each) => each.created ?? []);
  const secrets = [...new Set(values.flatMap((each) => each.secrets))];
  const spare = entries.flatMap(({ parameterFiles }) => parameterFiles.slice(1).map(({ path }) => path));

  const release = releaseManifest(
    { name, namespace },
    {
      sourceRef: { kind: 'GitRepository', name },
      path: `./${joinPath(prefix, '')}`,
      exclude: unlessEmpty([...found.otherParameterFiles, ...spare].map(literalGlob)),
      resourceTypes: unlessEmpty(manifests.paths.map((path) => `./${prefix}${path}`)),
      group: flags.group,
      environment: placement.environment,
      application: flags.application,
      parametersFrom: secrets.length > 0 ? [{ kind: 'Secret', name: secretOf(source) }] : undefined,
      interval: '10m',
      prune: true,
      retain: DATA_STORES,
      ...(flags.takeOwnership && TAKEOVER),
    },
  );
  const tasks = [
    ...values.flatMap((each) => each.tasks),
    ...spare.map(
      (path) =>
        `${folder.describe(path)}: excluded, as its template has another: give it a release of its own`,
    ),
    ...placement.tasks,
  ];
  return withSource(source, checkout, {
    files: { ...Object.fromEntries(created.map(({ path, text }) => [path, text])), ...placement.files },
    releases: [release],
    notes: [
      ...entries.map(({ document }) => `${folder.describe(document.path)} will be deployed`),
      ...found.leftOut,
      ...placement.notes,
    ],
    warnings: [...found.faults, ...manifests.faults].map((fault) => `${fault}. The file is left out`),
    first:
      tasks.length > 0
        ? [{ purpose: ['Fill in what is left:', ...tasks].join('\n   - '), commands: [] }]
        : [],
    // New templates need all the files that they read.
    added: isCommitted ? [...created.map(({ path }) => path), 'flux'] : ['.'],
    permissions: [
      groupPermission('deploy', flags.group ?? name),
      ...placement.permissions,
      ...(manifests.paths.length > 0 ? [groupPermission('administer', undefined)] : []),
    ],
    namespaces: placement.namespaces,
    beforeApply: secrets.length > 0 ? [secretStep(source, secrets)] : [],
    last: flags.takeOwnership ? approvalStep(source, prefix) : undefined,
  });
}

function unlessEmpty(list: string[]): string[] | undefined {
  return list.length > 0 ? list : undefined;
}

function literalGlob(path: string): string {
  return path.replace(/[*?()[\]{}!+@|\\]/g, '\\$&');
}

function secretOf({ name }: NewSource): string {
  return `${name}-parameters`;
}

/** The shell refuses a variable that is not set, so that no empty password is stored. */
function secretStep(source: NewSource, parameters: string[]): Step {
  const literals = parameters.map((parameter) => `--from-literal=${parameter}="\${${parameter}:?}"`);
  return {
    purpose: 'Set a shell variable to the value of each secure parameter, and store them:',
    commands: [
      `kubectl -n ${source.namespace} create secret generic ${secretOf(source)} ${literals.join(' ')}`,
    ],
  };
}

function approvalStep({ name, namespace }: NewSource, prefix: string): Step {
  const plugin = `flux radius -n ${namespace}`;
  const root = prefix.replace(/[^/]+/g, '..') || '.';
  return {
    purpose: `Read the plan, which writes each resource once to tag it, and approve it. Once the release is ready,\n   remove takeOwnership, approvePlan and deletionPolicy from ${RELEASES_FILE}:`,
    commands: [`${plugin} diff ${name} --path ${shellWord(root)}`, `${plugin} approve ${name}`],
  };
}
