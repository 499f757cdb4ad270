import Type from 'typebox';
import { API_GROUP, API_VERSION, RADIUS_RELEASE } from './names.ts';
import { ReleaseSpec } from './release-spec.ts';
import { ReleaseStatus } from './release-status.ts';

const ready = '.status.conditions[?(@.type=="Ready")]';

const { kind, plural } = RADIUS_RELEASE;

// It has no `app.kubernetes.io/part-of: flux` label: `flux uninstall` would delete it, and every release.
export const releaseCrd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${API_GROUP}` },
  spec: {
    group: API_GROUP,
    scope: 'Namespaced',
    names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), categories: ['fluxcd'] },
    versions: [
      {
        name: API_VERSION,
        served: true,
        storage: true,
        subresources: { status: {} },
        additionalPrinterColumns: [
          { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          { name: 'Source', type: 'string', jsonPath: '.spec.sourceRef.name', priority: 1 },
          { name: 'Revision', type: 'string', jsonPath: '.status.lastAppliedRevision', priority: 1 },
          { name: 'Suspended', type: 'boolean', jsonPath: '.spec.suspend', priority: 1 },
          { name: 'Ready', type: 'string', jsonPath: `${ready}.status` },
          { name: 'Status', type: 'string', jsonPath: `${ready}.message` },
        ],
        schema: {
          openAPIV3Schema: Type.Object(
            {
              apiVersion: Type.Optional(Type.String()),
              kind: Type.Optional(Type.String()),
              metadata: Type.Optional(Type.Unsafe({ type: 'object' })),
              spec: ReleaseSpec,
              status: Type.Optional(ReleaseStatus),
            },
            { description: 'Deploys the Bicep parameter files of a Flux source to Radius.' },
          ),
        },
      },
    ],
  },
};
