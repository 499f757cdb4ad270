// ARM evaluates every parameter, variable and output. So one that nothing reads can still be a guard,
// such as `var check = replicas < 2 ? fail('…') : true`.
import { isCopyLoopList } from '../expression/copy-loop.ts';
import type { Scope } from '../scope.ts';
import { blaming, TemplateError } from '../template-error.ts';
import { isModule } from '../template.ts';
import { Unknown, type Value } from '../value.ts';

/** Evaluates the guards of a template and its modules, as far as the facts allow. */
export function checkGuards(scope: Scope): void {
  openingGuards(scope);
  for (const [symbol, definition] of scope.definitions) {
    const instances = isModule(definition) ? scope.instances(symbol) : [];
    for (const instance of instances instanceof Unknown ? [] : instances) {
      if (instance.isIncluded() === true && !instance.isForeign)
        checkGuards(blaming(instance.origin, () => instance.module()));
    }
  }
  closingGuards(scope);
}

/** The parameters and variables, which must hold before any resource of the template is written. */
export function openingGuards(scope: Scope): Value {
  const { parameters = {}, variables: { copy = null, ...plain } = {} } = scope.template;
  const loops = isCopyLoopList(copy) ? copy.map(({ name }) => name) : [];
  return [
    ...Object.keys(parameters).map((name) => guard(() => scope.parameter(name))),
    ...[...Object.keys(plain), ...loops].map((name) => guard(() => scope.variable(name))),
  ];
}

/** The outputs, which must hold before whatever waits for the template is written. */
export function closingGuards(scope: Scope): Value {
  return Object.keys(scope.template.outputs ?? {}).map((name) => outputGuard(scope, name));
}

export function outputGuard(scope: Scope, name: string): Value {
  return guard(() => scope.output(name));
}

/** A value that no resource needs is no reason to hand a file to Radius's engine. */
function guard(evaluate: () => Value): Value {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof TemplateError && error.problem === 'unsupported') return null;
    throw error;
  }
}
