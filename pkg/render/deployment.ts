import { expand, type Step } from '../arm/expand.ts';
import type { DeploymentContext } from '../arm/enclosing-scope.ts';
import { checkGuards } from '../arm/checks/guards.ts';
import { Scope } from '../arm/scope.ts';
import { checkSupport } from '../arm/checks/support.ts';
import { type Origin, TemplateError } from '../arm/template-error.ts';
import type { ValueObject } from '../arm/value.ts';
import { Failure } from '../base/failure.ts';
import type { Arguments } from './values/bind.ts';
import type { CompiledFile } from './compile/compile-file.ts';
import { createDelegation, type Delegation } from './delegation.ts';
import { describeCallers, locateOrigin, templateFailure } from './template-failure.ts';

/** A template with its values, ready to be evaluated as far as the facts allow. */
export interface Deployment {
  /** The parameter file. The application that a release makes for itself has none. */
  path: string | undefined;
  /** What exists already, and belongs to someone else, is used as it is. */
  onlyIfAbsent?: boolean;
  /** Radius's engine deploys it, and its steps are only what can be foreseen of that. */
  delegation?: Delegation;
  expand(): Step[];
  outputs?(): ValueObject;
  /** Throws for a variable or an output that fails, even if nothing reads it. */
  checkGuards?(): void;
  /** `file:line:column` */
  locate(origin: Origin): string;
  /** The lines that call the modules around a declaration, worded to end a message. Empty outside a module. */
  callers?(origin: Origin): string;
  /** Classifies what `expand` or a step threw. */
  explain(thrown: unknown): Failure;
}

/**
 * Throws for all the parameters that lack a value or have a wrong one. Without a reason to hand
 * the file off, it also throws a `TemplateError` for a construct that is not supported.
 */
export function createDeployment(
  file: CompiledFile,
  bound: Arguments,
  context: DeploymentContext,
  name: string,
  delegationReason?: string,
): Deployment {
  const explain = (thrown: unknown): Failure => templateFailure(file, bound, thrown);
  const isDelegated = delegationReason !== undefined;
  if (!isDelegated) {
    checkSupport(file.template);
    const [parameter] = [...bound].find(([, { keyVault }]) => keyVault) ?? [];
    if (parameter !== undefined)
      throw new TemplateError(
        { modules: [], kind: 'param', name: parameter },
        'unsupported',
        'a Key Vault reference',
      );
  }
  const scope = new Scope(
    file.template,
    { ...context, isDelegated },
    {
      name: () => name,
      argument: (parameter) => bound.get(parameter)?.value,
      modules: [],
      keyPrefix: '',
    },
  );

  const failures: Failure[] = [];
  for (const parameter of Object.keys(file.template.parameters ?? {})) {
    try {
      scope.parameter(parameter);
    } catch (error) {
      const failure = explain(error);
      if (failure.reason !== 'InvalidParameters') throw error;
      failures.push(failure);
    }
  }
  if (failures[0]) {
    const messages = new Set(failures.map(({ message }) => message));
    throw new Failure(failures[0].kind, failures[0].reason, [...messages].join('\n'));
  }
  return {
    path: file.selected.path,
    delegation: isDelegated ? createDelegation(scope, bound, delegationReason) : undefined,
    expand: () => expand(scope),
    outputs: () => scope.outputs(),
    checkGuards: () => checkGuards(scope),
    locate: (origin) => locateOrigin(file, origin),
    callers: (origin) => describeCallers(file, origin),
    explain,
  };
}
