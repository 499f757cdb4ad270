import Type, { type Static } from 'typebox';
import type { KubeObject, ObjectMeta } from '../pkg/kube/objects.ts';
import { ReleaseStatus } from './release-status.ts';
import { duration, objectName, oneOf, rules, text } from './schema.ts';
import { targetFields, targetRules } from './target.ts';

const { Optional } = Type;

function secretRef(keys: string): Type.TObject<{ name: Type.TString }> {
  return Type.Object({ name: objectName(`A Secret in this namespace with ${keys}.`) });
}

export const CredentialSpec = Type.Object(
  {
    aws: Optional(
      Type.Object(
        {
          accessKey: Optional(
            Type.Object({ secretRef: secretRef('the keys accessKeyId and secretAccessKey') }),
          ),
          irsa: Optional(
            Type.Object({ roleARN: text("The IAM role that Radius's service accounts assume.", 2048) }),
          ),
        },
        {
          description: 'The credential for AWS.',
          ...rules({ 'has(self.accessKey) != has(self.irsa)': 'give either accessKey or irsa' }),
        },
      ),
    ),
    azure: Optional(
      Type.Object(
        {
          tenantId: text('The Entra tenant.', 128),
          clientId: text('The application or managed identity.', 128),
          secretRef: Optional(secretRef('the key clientSecret. Without one, Radius uses workload identity')),
        },
        { description: 'The credential for Azure.' },
      ),
    ),
    interval: duration('How often the credential is checked against Radius.'),
    suspend: Optional(Type.Boolean({ description: 'Stops reconciling.' })),
    deletionPolicy: Optional(
      oneOf(
        ['Orphan', 'Delete'],
        'Whether deleting this object deletes the credential in Radius. Defaults to Orphan.',
      ),
    ),
    ...targetFields,
  },
  {
    description: 'The credential that Radius uses for one cloud.',
    ...rules({
      'has(self.aws) != has(self.azure)': 'give either aws or azure',
      'has(self.aws) == has(oldSelf.aws)': 'the cloud is immutable: create another RadiusCredential',
      ...targetRules,
    }),
  },
);

const { observedGeneration, conditions, lastHandledReconcileAt } = ReleaseStatus.properties;

export const CredentialStatus = Type.Object(
  { observedGeneration, conditions, lastHandledReconcileAt },
  { description: 'What the controller last did.', default: { observedGeneration: -1 } },
);

export type CredentialSpec = Static<typeof CredentialSpec>;
export type CredentialStatus = Pick<ReleaseStatus, keyof typeof CredentialStatus.properties>;

export interface RadiusCredential extends KubeObject {
  metadata: ObjectMeta & { namespace: string };
  spec: CredentialSpec;
  status?: CredentialStatus;
}
