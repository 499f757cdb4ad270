import type { CredentialSpec, RadiusCredential } from '../../api/credential.ts';
import { RADIUS_CREDENTIAL } from '../../api/names.ts';
import { duration, type TargetFlags, targetFromFlags } from './from-flags.ts';

export interface CredentialFlags extends TargetFlags, Pick<CredentialSpec, 'interval' | 'deletionPolicy'> {
  awsSecretRef?: string;
  awsRoleArn?: string;
  azureTenantId?: string;
  azureClientId?: string;
  azureSecretRef?: string;
}

export function credentialFromFlags(
  metadata: RadiusCredential['metadata'],
  flags: CredentialFlags,
): RadiusCredential {
  const { apiVersion, kind } = RADIUS_CREDENTIAL;
  const { interval, deletionPolicy } = flags;
  duration('--interval', interval);
  return {
    apiVersion,
    kind,
    metadata,
    spec: { ...cloudFromFlags(flags), interval, deletionPolicy, ...targetFromFlags(flags) },
  };
}

function cloudFromFlags(flags: CredentialFlags): Pick<CredentialSpec, 'aws' | 'azure'> {
  const {
    awsSecretRef,
    awsRoleArn,
    azureTenantId: tenantId,
    azureClientId: clientId,
    azureSecretRef: name,
  } = flags;
  if ([awsSecretRef, awsRoleArn, tenantId ?? clientId ?? name].filter(Boolean).length === 1) {
    if (awsSecretRef) return { aws: { accessKey: { secretRef: { name: awsSecretRef } } } };
    if (awsRoleArn) return { aws: { irsa: { roleARN: awsRoleArn } } };
    if (tenantId && clientId)
      return { azure: { tenantId, clientId, secretRef: name ? { name } : undefined } };
  }
  throw new Error(
    'give one of --aws-secret-ref, --aws-role-arn, or --azure-tenant-id with --azure-client-id',
  );
}
