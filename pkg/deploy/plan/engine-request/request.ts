import type { Template } from '../../../arm/template.ts';
import { digString, isJsonObject, type Json, type JsonObject } from '../../../base/json/json.ts';
import { groupId } from '../../../radius/ids.ts';

/** Where a template's Azure and AWS resources go. */
export interface CloudScopes {
  azure?: string;
  aws?: string;
}

export interface EngineInput {
  group: string;
  template: Template;
  /** By name: `{value: …}`, or a Key Vault reference. */
  parameters: JsonObject;
  scopes: CloudScopes;
}

/** The body of a deployment, as `rad deploy` sends it. */
export function deploymentRequest({ group, template, parameters, scopes }: EngineInput): JsonObject {
  const provider = (type: string, scope: string): JsonObject => ({ type, value: { scope } });
  return {
    tags: null,
    properties: {
      mode: 'Incremental',
      template: template as JsonObject,
      parameters,
      // In lower case, as Radius's own client spells it.
      providerconfig: {
        radius: provider('Radius', groupId(group)),
        deployments: provider('Microsoft.Resources', groupId(group)),
        ...(scopes.azure && { az: provider('AzureResourceManager', scopes.azure) }),
        ...(scopes.aws && { aws: provider('AWS', scopes.aws) }),
      },
    },
  };
}

/** Each template and module says which Bicep compiled it. That is no reason to submit it again. */
export function withoutGenerators(json: Json, key = ''): Json {
  if (Array.isArray(json)) return json.map((item) => withoutGenerators(item));
  if (!isJsonObject(json)) return json;
  const members = Object.entries(json).filter(([name]) => key !== 'metadata' || name !== '_generator');
  return Object.fromEntries(members.map(([name, value]) => [name, withoutGenerators(value, name)]));
}

/** An `Applications.Core` environment holds whole scopes, and a `Radius.Core` one their parts. */
export function cloudScopes(environment: Json | undefined): CloudScopes {
  const setting = (cloud: string, name: string): string | undefined =>
    digString(environment, 'properties', 'providers', cloud, name);
  const [subscription, group] = [setting('azure', 'subscriptionId'), setting('azure', 'resourceGroupName')];
  const [account, region] = [setting('aws', 'accountId'), setting('aws', 'region')];
  return {
    azure:
      setting('azure', 'scope') ??
      (subscription && `/subscriptions/${subscription}${group ? `/resourceGroups/${group}` : ''}`),
    aws:
      setting('aws', 'scope') ??
      (account && region && `/planes/aws/aws/accounts/${account}/regions/${region}`),
  };
}
