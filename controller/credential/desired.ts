import type { RadiusCredential } from '../../api/credential.ts';
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import { secretText } from '../../pkg/kube/data.ts';
import { type DataObject, SECRET } from '../../pkg/kube/objects.ts';
import type { Address } from '../../pkg/radius/api.ts';
import { CORE_API_VERSION } from '../../pkg/radius/ids.ts';
import { waiting } from '../../pkg/base/failure.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';

export function cloudOf({ spec }: RadiusCredential): 'AWS' | 'Azure' {
  return spec.aws ? 'AWS' : 'Azure';
}

/** Radius has room for one credential of each cloud. */
export function addressOf(credential: RadiusCredential): Address {
  const cloud = cloudOf(credential);
  const plane = cloud === 'AWS' ? 'aws/aws' : 'azure/azurecloud';
  return {
    id: `/planes/${plane}/providers/System.${cloud}/credentials/default`,
    apiVersion: CORE_API_VERSION,
  };
}

export function secretOf({ spec }: RadiusCredential): string | undefined {
  return (spec.aws?.accessKey ?? spec.azure)?.secretRef?.name;
}

/** The properties that Radius is sent, and those of their values that came from a Secret. */
export async function desiredProperties(
  credential: RadiusCredential,
  kube: KubeClient,
  signal: AbortSignal,
): Promise<{ properties: JsonObject & { kind: string }; secrets: string[] }> {
  const { aws, azure } = credential.spec;
  const name = secretOf(credential);
  const keys = aws ? ['accessKeyId', 'secretAccessKey'] : ['clientSecret'];
  const secure =
    name === undefined ? {} : await readKeys({ ...credential.metadata, name }, keys, kube, signal);
  const open: JsonObject & { kind: string } = azure
    ? {
        kind: name ? 'ServicePrincipal' : 'WorkloadIdentity',
        tenantId: azure.tenantId,
        clientId: azure.clientId,
      }
    : { kind: name ? 'AccessKey' : 'IRSA', ...aws?.irsa };
  return {
    properties: { ...open, ...secure, storage: { kind: 'Internal' } },
    secrets: Object.values(secure),
  };
}

async function readKeys(
  name: RadiusCredential['metadata'],
  keys: string[],
  kube: KubeClient,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const subject = `the Secret ${name.namespace}/${name.name}`;
  const secret = await kube.get<DataObject>(SECRET, name, signal);
  if (secret === undefined) throw waiting('DependencyNotReady', `${subject} does not exist: create it`);
  const values = keys.map((key): [string, string] => {
    try {
      // No cloud's key has white space in it, but a key that came from a file may end in a line break.
      return [key, secretText(secret, key)?.trim() ?? ''];
    } catch (error) {
      throw waiting('InvalidCredentials', `${subject} ${errorMessage(error)}`);
    }
  });
  const missing = values.flatMap(([key, value]) => (value === '' ? key : []));
  if (missing.length > 0)
    throw waiting('InvalidCredentials', `${subject} has no value for ${missing.join(' and ')}: add that`);
  return Object.fromEntries(values);
}
