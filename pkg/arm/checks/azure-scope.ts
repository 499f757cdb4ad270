import { traitsOfType } from '../../radius/resource-types/traits.ts';
import { dig, digString } from '../../base/json/json.ts';
import { EvaluationError } from '../expression/errors.ts';
import { calledFunctions } from '../expression/parse.ts';
import type { ResourceDefinition } from '../template.ts';
import { revealKnown, type ValueObject } from '../value.ts';

const AZURE_PROVIDER = ['properties', 'providers', 'azure'];

/** Under `rad deploy`, `resourceGroup()` is the Azure group of the workspace. Here there is only Radius's group. */
export function refuseGroupAsAzureScope({ type, properties }: ResourceDefinition, body: ValueObject): void {
  if (traitsOfType(type.replace(/@.*/s, '')).role !== 'environment') return;
  const written = dig(properties, ...AZURE_PROVIDER) ?? null;
  const scope = digString(revealKnown(body), ...AZURE_PROVIDER, 'scope') ?? '';
  if (
    calledFunctions(written).some((name) => name === 'resourceGroup') ||
    /^\/planes\/radius\//i.test(scope)
  ) {
    throw new EvaluationError(
      "its Azure provider is given Radius's group, which is what resourceGroup() means here: pass Azure's subscription and group as parameters",
    );
  }
}
