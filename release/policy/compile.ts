import { LRUCache } from 'lru-cache';
import type { PolicyAction, PolicySpec, RadiusPolicy } from '../../api/policy.ts';
import { compileCondition, type Condition, InvalidExpressionError } from '../../pkg/base/cel/condition.ts';
import { memo } from '../../pkg/base/memo.ts';
import { groupMatcherOf, type Matcher, matcherOf } from './match.ts';
import { InvalidFreezeError, type Windows, windowsOf } from './windows.ts';

/** What keeps one part of a policy from compiling. */
export interface Problem {
  /** Such as `spec.validations[0].expression`. */
  field: string;
  /** The field, what is wrong with it, and the remedy. */
  message: string;
}

export interface Rule {
  field: string;
  matches: Matcher;
  /** Absent if it does not compile. */
  condition?: Condition;
  /** Reading the old resource can take a request, which most rules do not need. */
  readsOldResource: boolean;
  message: string;
  denies: boolean;
}

interface CompiledSpec {
  problems: Problem[];
  selectsGroup(group: string): boolean;
  rules: Rule[];
  retains: Matcher;
  approvals: { actions: PolicyAction[]; matches: Matcher }[];
  /** Undefined stands for a freeze that does not compile. */
  freezes: (Windows | undefined)[];
}

export interface CompiledPolicy extends CompiledSpec {
  name: string;
}

const VARIABLES = ['resource', 'oldResource', 'release'];

/** The first cache saves a run the cost of the second's key, and the second outlives a change of status. */
const byObject = new WeakMap<RadiusPolicy, CompiledPolicy>();
const bySpec = new LRUCache<string, CompiledSpec>({ max: 256 });

/** It never throws: a part that does not compile is listed in `problems`, and the other parts still hold. */
export function compilePolicy(policy: RadiusPolicy): CompiledPolicy {
  return memo(byObject, policy, () => ({
    name: policy.metadata.name,
    ...memo<string, CompiledSpec>(bySpec, JSON.stringify(policy.spec), () => compileSpec(policy.spec)),
  }));
}

function compileSpec(spec: PolicySpec): CompiledSpec {
  const { validations = [], retain = [], requireApproval = [], freezes = [] } = spec;
  const problems: Problem[] = [];

  const rules = validations.map(({ match, expression, message, action }, index): Rule => {
    const rule = {
      field: `spec.validations[${index}]`,
      matches: matcherOf(match),
      readsOldResource: expression.includes('oldResource'),
      message: message ?? `${expression.trim()} is false`,
      denies: action !== 'Warn',
    };
    try {
      return { ...rule, condition: compileCondition(expression, VARIABLES) };
    } catch (error) {
      if (!(error instanceof InvalidExpressionError)) throw error;
      const field = `${rule.field}.expression`;
      const remedy = 'write CEL that gives true or false from resource, oldResource and release';
      problems.push({ field, message: `${field}: ${error.message}: ${remedy}` });
      return rule;
    }
  });

  const windows = freezes.map((freeze, index) => {
    try {
      return windowsOf(freeze);
    } catch (error) {
      if (!(error instanceof InvalidFreezeError)) throw error;
      const message = `spec.freezes[${index}].${error.message}`;
      problems.push({ field: message.slice(0, message.indexOf(':')), message });
      return undefined;
    }
  });

  return {
    problems,
    selectsGroup: groupMatcherOf(spec),
    rules,
    retains: matcherOf(retain),
    approvals: requireApproval.map(({ actions, match }) => ({ actions, matches: matcherOf(match) })),
    freezes: windows,
  };
}
