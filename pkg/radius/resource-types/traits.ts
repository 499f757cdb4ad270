// What Radius does with each type and no schema says. This is the only file that tells types apart by their names.

export type Role =
  'environment' | 'application' | 'recipePack' | 'settings' | 'container' | 'route' | 'secret';

export interface Traits {
  /**
   * Radius serves an `applications` or `core` type with code of its own, and a `dynamic` one by its registered schema.
   * Every user-defined type is dynamic, as is all of the new model outside `Radius.Core`. `other` is no type of a group.
   */
  family: 'applications' | 'core' | 'dynamic' | 'other';
  role?: Role;
  /** Whoever may change it decides what runs with Radius's own rights. */
  isAdministered?: boolean;
  /** A recipe may make it, and add its outputs to the record. */
  takesRecipe?: boolean;
  /** Radius takes this property, which is secret, and never returns it. For a dynamic type, the schema says that. */
  writeOnly?: string;
  /** Radius stores any property that it does not know, as it is. */
  isOpen?: boolean;
  /** Radius fills in this property. */
  computed?: string;
  /** Radius hands what `listSecrets` gives to a container that connects to it. */
  listsSecrets?: boolean;
  /** What `properties.resource` names. Radius reaches that with its own rights. */
  borrows?: 'Secret' | 'cloud resource';
  /** Radius renders a Deployment of the same name for it, and judges each write by that Deployment's pods. */
  isDeployment?: boolean;
}

export const SECRETS_TYPE = 'Radius.Security/secrets';
export const RECIPE_PACKS_TYPE = 'Radius.Core/recipePacks';

const APPLICATIONS: Traits = { family: 'applications', writeOnly: 'secrets' };
const PORTABLE: Traits = { ...APPLICATIONS, takesRecipe: true, listsSecrets: true };
const SETTINGS: Traits = { family: 'core', role: 'settings', isAdministered: true };
const DYNAMIC: Traits = { family: 'dynamic', takesRecipe: true };
const DYNAMIC_CONTAINER: Traits = { ...DYNAMIC, role: 'container' };
const MACHINERY: Traits = { family: 'other', isAdministered: true };
const NO_TYPE: Traits = { family: 'other' };

/** By type, or by namespace for the types that have no row. */
const BUILT_IN = new Map<string, Traits>([
  ['applications.core', APPLICATIONS],
  ['applications.core/applications', { ...APPLICATIONS, role: 'application' }],
  ['applications.core/containers', { ...APPLICATIONS, role: 'container', isDeployment: true }],
  ['applications.core/environments', { ...APPLICATIONS, role: 'environment', isAdministered: true }],
  ['applications.core/extenders', { ...PORTABLE, isOpen: true }],
  ['applications.core/gateways', { ...APPLICATIONS, role: 'route', computed: 'url' }],
  [
    'applications.core/secretstores',
    { ...APPLICATIONS, writeOnly: 'data', computed: 'resource', borrows: 'Secret' },
  ],
  ['applications.core/volumes', { ...APPLICATIONS, borrows: 'cloud resource' }],
  ['applications.dapr', { ...APPLICATIONS, takesRecipe: true }],
  ['applications.datastores', PORTABLE],
  ['applications.messaging', PORTABLE],
  ['radius.core', { family: 'core' }],
  ['radius.core/applications', { family: 'core', role: 'application' }],
  ['radius.core/environments', { family: 'core', role: 'environment', isAdministered: true }],
  ['radius.core/recipepacks', { family: 'core', role: 'recipePack', isAdministered: true }],
  ['radius.compute/routes', { ...DYNAMIC, role: 'route' }],
  ['radius.security/secrets', { ...DYNAMIC, role: 'secret' }],
]);

/** Of a type such as `Radius.Compute/containers`, in any letter case. */
export function traitsOfType(type: string): Traits {
  const folded = type.toLowerCase();
  if (!folded.includes('/')) return NO_TYPE;
  const own = BUILT_IN.get(folded);
  if (own) return own;
  const [namespace = '', name = ''] = folded.split('/');
  // Each kind of recipe has its settings, so a later Radius may bring more.
  if (namespace === 'radius.core' && name.endsWith('settings')) return SETTINGS;
  if (/^(microsoft|system)\./.test(namespace)) return MACHINERY;
  return BUILT_IN.get(namespace) ?? (name === 'containers' ? DYNAMIC_CONTAINER : DYNAMIC);
}

/** Whether Radius registers the namespace by itself. It does so in the background, after it has begun to answer. */
export function isBuiltInNamespace(namespace: string): boolean {
  return /^(Applications\.(Core|Dapr|Datastores|Messaging)|Radius\.(AI|Compute|Core|Data|Messaging|Security|Storage)|Microsoft\.Resources)$/i.test(
    namespace,
  );
}
