// Which environment the adopted templates run in: one that exists, one of their own, or one that `init` adds.
import type { Document } from '../../../pkg/bicep/scan/document.ts';
import { isSymbol, tokenize } from '../../../pkg/bicep/scan/lexer.ts';
import type { Permission } from '../../../pkg/kube/access-review.ts';
import type { KubeObject } from '../../../pkg/kube/objects.ts';
import { DEFAULT_PACK } from '../../../pkg/radius/default-pack.ts';
import { groupNamedBy } from '../../../pkg/radius/ids.ts';
import { traitsOfType } from '../../../pkg/radius/resource-types/traits.ts';
import { TARGETS } from '../../../pkg/render/values/bind.ts';
import { groupPermission } from '../../../release/grant.ts';
import {
  environmentNamespaces,
  environmentParameters,
  environmentPermissions,
  ENVIRONMENTS,
  type Model,
} from '../environment.ts';
import { RELEASES_FILE } from '../scaffold.ts';
import { checkApplicationName } from '../starter.ts';
import { type EntryTemplate, typesOf } from './survey.ts';

/** Each is the release's field of that name. */
export interface PlacementFlags {
  group?: string;
  environment?: string;
  application?: string;
  takeOwnership?: boolean;
}

export interface Placement {
  /** The release's field. */
  environment: string | undefined;
  files: Record<string, string>;
  namespaces: KubeObject[];
  permissions: Permission[];
  notes: string[];
  tasks: string[];
}

const ADDED = { name: 'default', template: 'flux/environment.bicep' };

export function place(entries: EntryTemplate[], name: string, flags: PlacementFlags): Placement {
  const declared = [...new Set(entries.flatMap(({ reached }) => reached))].filter(declaresEnvironment);
  const takesTarget = entries.some(({ document }) =>
    TARGETS.some((target) => document.scan.declarations.has(`param ${target}`)),
  );
  if (takesTarget && declared.length === 0 && (flags.group ?? flags.environment) === undefined)
    return addEnvironment(typesOf(entries), name);

  const group = flags.group ?? name;
  const home = groupNamedBy(flags.environment ?? '') ?? group;
  const isAmbiguous = declared.length > 1 && flags.environment === undefined;
  return {
    environment: flags.environment,
    files: {},
    namespaces: [],
    permissions: [
      ...(declared.length > 0 ? [groupPermission('administer', group)] : []),
      ...(home === group ? [] : [groupPermission('use', home)]),
    ],
    notes: [],
    tasks: isAmbiguous
      ? [
          `${RELEASES_FILE}: several templates declare an environment: set environment, or exclude all but one`,
        ]
      : [],
  };
}

function addEnvironment(types: string[], name: string): Placement {
  checkApplicationName(name);
  const model = modelOf(types);
  // An environment of the new model gets the default pack, and one of the old has no recipe at all.
  const recipes = model === 'radius' ? DEFAULT_PACK.body.properties.recipes : {};
  const lacking = types.filter((type) => traitsOfType(type).takesRecipe && !Object.hasOwn(recipes, type));
  return {
    environment: ADDED.name,
    files: {
      [ADDED.template]: ENVIRONMENTS[model],
      [`${ADDED.template}param`]: environmentParameters('./environment.bicep', ADDED.name, name),
    },
    namespaces: environmentNamespaces(model, [name]),
    permissions: environmentPermissions(name),
    notes: [
      'no template declares an environment, so one is added: --group and --environment choose one that exists',
    ],
    tasks:
      lacking.length > 0
        ? [`${ADDED.template}: add recipes for ${lacking.join(', ')}, unless they are provisioned manually`]
        : [],
  };
}

/** Applications and containers run only in an environment of their own model. Other types run in either. */
function modelOf(types: string[]): Model {
  const telling = types
    .map(traitsOfType)
    .filter(({ role }) => role === 'application' || role === 'container');
  const isNew = telling.length > 0 && telling.every(({ family }) => family !== 'applications');
  return isNew ? 'radius' : 'applications';
}

function declaresEnvironment({ text }: Document): boolean {
  const tokens = tokenize(text);
  return tokens.some(
    ({ kind, value }, index) =>
      kind === 'string' &&
      tokens[index - 2]?.value === 'resource' &&
      // An existing one has that word before the equals sign.
      isSymbol(tokens[index + 1], '=') &&
      traitsOfType(value.replace(/@.*/s, '')).role === 'environment',
  );
}
