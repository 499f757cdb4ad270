import { EvaluationError, LimitError, UnsupportedError } from './expression/errors.ts';

/** A declaration, reached through the symbolic names of the modules around it. */
export interface Origin {
  modules: string[];
  kind: 'param' | 'var' | 'resource' | 'module' | 'output' | 'func' | 'type' | 'assert';
  name: string;
  /** The path of the file that declares it, from the template that imports it. */
  importedFrom?: string;
}

/** A fault in a template, and the declaration that has it. */
export class TemplateError extends Error {
  readonly origin: Origin;
  /** What is `unsupported` is known to need Radius's engine. Of what is `unknown`, nobody here knows what it does. */
  readonly problem: 'invalid' | 'parameter' | 'limit' | 'unsupported' | 'unknown';

  constructor(origin: Origin, problem: TemplateError['problem'], message: string) {
    super(message);
    this.origin = origin;
    this.problem = problem;
  }
}

/** Runs `work`, and blames `origin` for any fault that no inner declaration has been blamed for. */
export function blaming<T>(origin: Origin, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof UnsupportedError) throw new TemplateError(origin, 'unsupported', error.construct);
    if (error instanceof LimitError) throw new TemplateError(origin, 'limit', error.message);
    if (isStackOverflow(error))
      throw new TemplateError(
        origin,
        'limit',
        'its chain of declarations is too long to evaluate: shorten it',
      );
    throw error instanceof EvaluationError ? new TemplateError(origin, 'invalid', error.message) : error;
  }
}

export function isStackOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes('call stack');
}
