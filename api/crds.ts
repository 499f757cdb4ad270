import Type, { type TSchema } from 'typebox';
import type { ResourceKind } from '../pkg/kube/objects.ts';
import { CredentialSpec, CredentialStatus } from './credential.ts';
import { API_GROUP, API_VERSION, RADIUS_CREDENTIAL, RADIUS_POLICY, RADIUS_RELEASE } from './names.ts';
import { PolicySpec, PolicyStatus } from './policy.ts';
import { ReleaseSpec } from './release-spec.ts';
import { ReleaseStatus } from './release-status.ts';

interface Definition {
  description: string;
  spec: Type.TObject;
  status: TSchema;
  /** The names that `kubectl get` also takes for it. */
  aliases?: { categories: string[]; shortNames?: string[] };
  scope?: 'Namespaced' | 'Cluster';
  /** What `kubectl get -o wide` adds, by heading. */
  wideColumns?: Record<string, string>;
}

const ready = '.status.conditions[?(@.type=="Ready")]';

/** Deleting a CRD deletes all objects of its kind, so Flux, the Flux Operator and Argo CD must never do that. */
const NEVER_PRUNED = {
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
  'fluxcd.controlplane.io/prune': 'disabled',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
};

// It has no `app.kubernetes.io/part-of: flux` label: `flux uninstall` would delete it, and every release.
function crdOf(
  { kind, plural }: ResourceKind,
  { description, spec, status, aliases, scope = 'Namespaced', wideColumns = {} }: Definition,
): object {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${API_GROUP}`, annotations: NEVER_PRUNED },
    spec: {
      group: API_GROUP,
      scope,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), ...aliases },
      versions: [
        {
          name: API_VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
            ...Object.entries(wideColumns).map(([name, jsonPath]) => ({
              name,
              type: 'string',
              jsonPath,
              priority: 1,
            })),
            ...('suspend' in spec.properties
              ? [{ name: 'Suspended', type: 'boolean', jsonPath: '.spec.suspend', priority: 1 }]
              : []),
            { name: 'Ready', type: 'string', jsonPath: `${ready}.status` },
            { name: 'Status', type: 'string', jsonPath: `${ready}.message` },
          ],
          schema: {
            openAPIV3Schema: Type.Object(
              {
                apiVersion: Type.Optional(Type.String()),
                kind: Type.Optional(Type.String()),
                metadata: Type.Optional(Type.Unsafe({ type: 'object' })),
                spec,
                status: Type.Optional(status),
              },
              { description },
            ),
          },
        },
      ],
    },
  };
}

/** By the plural of their kind. */
export const CRDS = {
  [RADIUS_RELEASE.plural]: crdOf(RADIUS_RELEASE, {
    description: 'Deploys the Bicep parameter files of a Flux source to Radius.',
    spec: ReleaseSpec,
    status: ReleaseStatus,
    aliases: { categories: ['all', 'fluxcd', 'fluxcd-appliers'], shortNames: ['rr'] },
    wideColumns: { Source: '.spec.sourceRef.name', Revision: '.status.lastAppliedRevision' },
  }),
  [RADIUS_CREDENTIAL.plural]: crdOf(RADIUS_CREDENTIAL, {
    description: "Registers Radius's credential for Azure or AWS.",
    spec: CredentialSpec,
    status: CredentialStatus,
    aliases: { categories: ['all', 'fluxcd'] },
  }),
  [RADIUS_POLICY.plural]: crdOf(RADIUS_POLICY, {
    description: 'Rules that hold for the releases that it selects, before anything is written to Radius.',
    spec: PolicySpec,
    status: PolicyStatus,
    // It is in no category, since a command for one namespace would then list or delete it too.
    scope: 'Cluster',
  }),
};
