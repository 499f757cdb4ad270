// The health of a Kubernetes object: by the user's expressions for its kind, or else by kstatus.
import { compileCondition, type Condition, InvalidExpressionError } from '../base/cel/condition.ts';
import { bind } from '../base/cel/values.ts';
import { stalled } from '../base/failure.ts';
import type { JsonObject } from '../base/json/json.ts';
import { groupKindOf, isStatusStale, type ObjectStatus, statusOf } from '../kube/kstatus.ts';

/** As in a Kustomization. The version in `apiVersion` does not count. */
export interface HealthCheck {
  apiVersion: string;
  kind: string;
  inProgress?: string;
  failed?: string;
  current: string;
}

/** The first of these that holds decides. */
const STATES = [
  ['inProgress', 'InProgress'],
  ['failed', 'Failed'],
  ['current', 'Current'],
] as const;

interface Test {
  field: string;
  state: ObjectStatus['state'];
  holds: Condition;
}

export class ObjectHealth {
  readonly #checks: HealthCheck[];
  #tests: Map<string, Test[]> | undefined;

  constructor(checks: HealthCheck[] = []) {
    this.#checks = checks;
  }

  /** Throws if an expression is not valid. Nothing is compiled before, so a bad one cannot hold up a deletion. */
  compile(): Map<string, Test[]> {
    return (this.#tests ??= new Map(
      this.#checks.map((check, index) => [groupKindOf({ ...check }), testsOf(check, index)]),
    ));
  }

  hasExpressionsFor(object: JsonObject): boolean {
    return this.compile().has(groupKindOf(object));
  }

  statusOf(object: JsonObject): ObjectStatus {
    const tests = this.compile().get(groupKindOf(object));
    if (tests === undefined) return statusOf(object);
    if (isStatusStale(object))
      return { state: 'InProgress', message: 'its change has not been picked up yet' };
    const bindings = bind(object);
    for (const { field, state, holds } of tests) {
      const answer = holds(bindings);
      const expression = `the expression "${field}" of healthCheckExprs`;
      if (answer === true) return { state, message: `${expression} holds` };
      // A new object has no status yet, and most expressions read that.
      if (answer !== false && 'error' in answer)
        return { state: 'InProgress', message: `${expression} has no answer: ${answer.error}` };
    }
    return { state: 'InProgress', message: 'the expression "current" of healthCheckExprs does not hold' };
  }
}

function testsOf(check: HealthCheck, index: number): Test[] {
  return STATES.flatMap(([field, state]) => {
    const expression = check[field];
    try {
      return expression ? { field, state, holds: compileCondition(expression) } : [];
    } catch (error) {
      if (!(error instanceof InvalidExpressionError)) throw error;
      throw stalled(
        'InvalidParameters',
        `spec.healthCheckExprs[${index}].${field} is not valid CEL (${error.message}): correct it`,
      );
    }
  });
}
