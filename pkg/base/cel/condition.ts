// A yes-or-no question in CEL, as in a policy's rule, `readyExpr` and `healthCheckExprs`.
import {
  type ASTNode,
  Environment,
  EvaluationError,
  ParseError,
  TypeError as CelTypeError,
} from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { errorMessage } from '../thrown.ts';
import { Meter, MOST_STEPS } from './meter.ts';
import type { Bindings, Concealment } from './values.ts';

/**
 * `concealed`: the answer depends on a value that the expression may not see. `error`: it has none, as for a
 * missing field. That text may quote the data, so show it only to someone who may read that.
 */
export type Answer = boolean | { concealed: Concealment } | { error: string };

/** It never throws, and its cost is bounded. */
export type Condition = (bindings: Bindings) => Answer;

/** Its message says what is wrong, and at which character. */
export class InvalidExpressionError extends Error {}

/** The part of the library's evaluator that a macro is given. */
interface Evaluator {
  run: (node: ASTNode, context: unknown) => unknown;
}

/** The library's own `matches` uses JavaScript's expressions, which differ from CEL's and can take for ever. */
const RE2_MATCHES = 'matchesByRe2';

/** That of the evaluation in progress. Evaluations are synchronous, so there is only ever one. */
let meter = new Meter();

const BASE = new Environment({
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
  limits: { maxAstNodes: 2000, maxDepth: 100 },
})
  .registerFunction(`string.${RE2_MATCHES}(string): bool`, matches)
  .registerFunction('matches(string, string): bool', matches)
  .registerFunction('metered(ast): dyn', ({ args: [body] }: { args: [ASTNode] }) => ({
    async: false,
    typeCheck: (checker: { check(node: ASTNode, context: unknown): unknown }, _: unknown, context: unknown) =>
      checker.check(body, context),
    evaluate: (evaluator: Evaluator, _: unknown, context: unknown) => metered(evaluator).run(body, context),
  }));

const environments = new Map<string, Environment>();

/** Without `variables`, every name is one. Throws `InvalidExpressionError`. */
export function compileCondition(expression: string, variables?: string[]): Condition {
  const environment = environmentFor(variables);
  try {
    // It is checked by itself first, so that it cannot close the bracket around it.
    const { type, error } = environment.check(expression);
    if (error) throw error;
    if (type !== 'bool' && type !== 'dyn') throw new Error(`it gives a ${String(type)}, not true or false`);
    const program = environment.parse(`metered(${expression}\n)`);
    useRe2(program.ast);
    program.check();
    return (bindings) => answer(() => program(bindings));
  } catch (error) {
    const at = isCelError(error) && error.range ? ` at character ${error.range.start + 1}` : '';
    throw new InvalidExpressionError(`${summaryOf(error)}${at}`);
  }
}

function answer(evaluate: () => unknown): Answer {
  meter = new Meter();
  try {
    const result = evaluate();
    return typeof result === 'boolean' ? result : { error: 'it gives neither true nor false' };
  } catch (error) {
    if (meter.isSpent) return { error: `it takes more than ${MOST_STEPS} steps` };
    // A value that will be known later may yet decide it, whatever else has gone wrong.
    const concealed = (['unknown', 'secure'] as const).find((why) => meter.met.has(why));
    return concealed ? { concealed } : { error: summaryOf(error) };
  }
}

function environmentFor(variables: string[] | undefined): Environment {
  const key = JSON.stringify(variables ?? null);
  const environment =
    environments.get(key) ??
    (variables ?? []).reduce(
      (each, name) => each.registerVariable(name, 'dyn'),
      BASE.clone({ unlistedVariablesAreDyn: variables === undefined }),
    );
  environments.set(key, environment);
  return environment;
}

/** Every node is evaluated through `run`. The evaluator belongs to one of our environments, so it may be changed. */
function metered(evaluator: Evaluator): Evaluator {
  if (!Object.hasOwn(evaluator, 'run')) {
    const run = evaluator.run.bind(evaluator);
    evaluator.run = (node, context) => meter.measure(node, () => run(node, context));
  }
  return evaluator;
}

/** It also refuses a literal pattern that is malformed, which would otherwise only fail when it is used. */
function useRe2(part: unknown): void {
  if (Array.isArray(part)) for (const each of part) useRe2(each);
  if (!isNode(part) || part.op === 'value') return;
  if (part.op === 'rcall' && part.args[0] === 'matches') {
    part.args[0] = RE2_MATCHES;
    const [pattern] = part.args[2];
    if (pattern?.op === 'value' && typeof pattern.args === 'string') patterns.memo(pattern.args);
  }
  useRe2(part.args);
}

function isNode(part: unknown): part is ASTNode {
  return typeof part === 'object' && part !== null && 'op' in part;
}

const patterns = new LRUCache<string, RE2JS>({ max: 256, memoMethod: (pattern) => RE2JS.compile(pattern) });

function matches(text: string, pattern: string): boolean {
  const expression = patterns.memo(pattern);
  meter.chargeText(expression.programSize() * (text.length + 16));
  return expression.test(text);
}

function isCelError(error: unknown): error is ParseError {
  return [ParseError, CelTypeError, EvaluationError].some((kind) => error instanceof kind);
}

function summaryOf(error: unknown): string {
  return (isCelError(error) ? error.summary : errorMessage(error)).replaceAll(RE2_MATCHES, 'matches');
}
