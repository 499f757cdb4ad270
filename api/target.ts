// What both kinds say of the Radius that they write to, and of whose rights they write with.
import Type, { type Static } from 'typebox';
import type { KubeObject, ObjectMeta } from '../pkg/kube/objects.ts';
import { objectName, rules, text } from './schema.ts';

const { Optional } = Type;

export const targetFields = {
  serviceAccountName: Optional(
    objectName(
      "The service account, in this namespace, whose permissions apply. Defaults to the controller's --default-service-account, else to default unless the controller trusts this namespace.",
    ),
  ),
  kubeConfig: Optional(
    Type.Object(
      {
        secretRef: Optional(
          Type.Object({
            name: objectName('The name of a Secret in this namespace.'),
            key: Optional(
              text('The key that holds the kubeconfig. Defaults to value, then value.yaml.', 253),
            ),
          }),
        ),
        configMapRef: Optional(
          Type.Object({
            name: objectName(
              'A ConfigMap in this namespace with provider: generic and address, and optionally ca.crt, audiences and serviceAccountName.',
            ),
          }),
        ),
      },
      {
        description: 'Another cluster, which has Radius and its workloads. Immutable.',
        ...rules({
          'has(self.secretRef) != has(self.configMapRef)': 'needs exactly one of secretRef and configMapRef',
        }),
      },
    ),
  ),
  radius: Optional(
    Type.Object(
      {
        url: Type.String({
          maxLength: 2048,
          description: "Radius's base URL, up to and including /apis/api.ucp.dev/v1alpha3.",
          ...rules({
            "self.matches('^https?://[^/@?#[:space:]]+(/[^?#[:space:]]*)?$') && isURL(self)":
              'must be an http or https URL without a user, a password or a query: credentials go in secretRef',
          }),
        }),
        secretRef: Optional(
          Type.Object({
            name: objectName('A Secret in this namespace with token, ca.crt, or tls.crt and tls.key.'),
          }),
        ),
        insecure: Optional(Type.Boolean({ description: 'Lets credentials go to an http URL, unencrypted.' })),
      },
      { description: 'A Radius behind a URL. Immutable, except for insecure.' },
    ),
  ),
};

/** The CEL rule that keeps a field as it was created, or absent. */
export function immutable(field: string, remedy: string): Record<string, string> {
  return { [isUnchanged(field)]: `${field} is immutable: ${remedy}` };
}

function isUnchanged(field: string): string {
  const [now, before] = [`self.${field}`, `oldSelf.${field}`];
  return `has(${now}) == has(${before}) && (!has(${now}) || ${now} == ${before})`;
}

export const targetRules = {
  ...immutable(
    'kubeConfig',
    'change the content of its Secret or ConfigMap, or create another object for another cluster',
  ),
  [`has(self.radius) == has(oldSelf.radius) && (!has(self.radius) || (self.radius.url == oldSelf.radius.url && ${isUnchanged('radius.secretRef')}))`]:
    'radius is immutable, except for insecure: change the content of its Secret, or create another object for another Radius',
};

export interface Targeting extends KubeObject {
  metadata: ObjectMeta & { namespace: string };
  spec: Static<Type.TObject<typeof targetFields>>;
}
