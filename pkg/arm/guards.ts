import { isCopyLoopList } from './expression/copy-loop.ts';
import type { Scope } from './scope.ts';
import { blaming, TemplateError } from './template-error.ts';
import { isModule } from './template.ts';
import { Unknown } from './value.ts';

/**
 * Evaluates every variable and output of a template and its modules, as ARM does. One that nothing
 * reads can still be a guard, such as `var check = replicas < 2 ? fail('…') : true`.
 */
export function checkGuards(scope: Scope): void {
  const { copy = null, ...plain } = scope.template.variables ?? {};
  const loops = isCopyLoopList(copy) ? copy.map(({ name }) => name) : [];
  for (const name of [...Object.keys(plain), ...loops]) unlessUnsupported(() => scope.variable(name));

  for (const [symbol, definition] of scope.definitions) {
    const instances = isModule(definition) ? scope.instances(symbol) : [];
    for (const instance of instances instanceof Unknown ? [] : instances) {
      if (instance.isIncluded() === true && !instance.isForeign)
        checkGuards(blaming(instance.origin, () => instance.module()));
    }
  }
  for (const name of Object.keys(scope.template.outputs ?? {})) unlessUnsupported(() => scope.output(name));
}

/** A value that no resource needs is no reason to hand a file to Radius's engine. */
function unlessUnsupported(evaluate: () => unknown): void {
  try {
    evaluate();
  } catch (error) {
    if (!(error instanceof TemplateError && error.problem === 'unsupported')) throw error;
  }
}
