import type { ResourceKind } from '../pkg/kube/objects.ts';

export const API_GROUP = 'radius.contrib.fluxcd.io';
export const API_VERSION = 'v1alpha1';

export const RADIUS_RELEASE: ResourceKind = {
  apiVersion: `${API_GROUP}/${API_VERSION}`,
  kind: 'RadiusRelease',
  plural: 'radiusreleases',
};

export const RADIUS_CREDENTIAL: ResourceKind = {
  apiVersion: RADIUS_RELEASE.apiVersion,
  kind: 'RadiusCredential',
  plural: 'radiuscredentials',
};

export const RADIUS_POLICY: ResourceKind = {
  apiVersion: RADIUS_RELEASE.apiVersion,
  kind: 'RadiusPolicy',
  plural: 'radiuspolicies',
};

export const CONTROLLER_NAME = 'flux-radius-controller';
/** Selects the controller's Deployment and those of its shards. */
export const CONTROLLER_SELECTOR = `app.kubernetes.io/name=${CONTROLLER_NAME}`;
/** The name of the controller's Lease, and the start of a shard's. */
export const LEASE_PREFIX = `${CONTROLLER_NAME}-leader-election`;
export const DEFAULT_NAMESPACE = 'flux-system';

/** Holds the key of the fingerprints, in the controller's namespace. */
export const KEY_SECRET = 'flux-radius-key';

/** On a leader's Lease: `CONFINED`, or why the kernel does not confine its Bicep. */
export const BICEP_CONFINEMENT = `${API_GROUP}/bicep-confinement`;
export const CONFINED = 'Landlock';
/** On a leader's Lease: the version of its Bicep. */
export const BICEP_VERSION = `${API_GROUP}/bicep-version`;

/** On a Flux source, `…/release: enabled` asks for a release of the same name. The others fill its spec. */
export const SourceLabel = {
  release: `${API_GROUP}/release`,
  group: `${API_GROUP}/group`,
  environment: `${API_GROUP}/environment`,
  application: `${API_GROUP}/application`,
  templates: `${API_GROUP}/templates`,
  prune: `${API_GROUP}/prune`,
  /** Also an annotation, for a path with a slash. */
  path: `${API_GROUP}/path`,
} as const;

/** On a release made from a labelled source, while it is suspended because of that source. It says why. */
export const SUSPENDED_WITH_SOURCE = `${API_GROUP}/suspended-with-source`;

/** On a release: the ID of the plan that is approved. No applier reverts it, as it would `approvePlan`. */
export const APPROVED_PLAN = `${API_GROUP}/approved-plan`;

/** On a release: the `status.freeze.id` of the one revision that may go out during a freeze. */
export const FREEZE_OVERRIDE = `${API_GROUP}/freeze-override`;

/** On a suspended release: any new value asks for `rollbackTo` to be carried out all the same. */
export const ROLLBACK_REQUEST = `${API_GROUP}/rollback-at`;

/** On a suspended release or credential: why a person has suspended it. */
export const SUSPEND_REASON = `${API_GROUP}/suspend-reason`;
