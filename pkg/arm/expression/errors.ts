/** An expression that ARM would refuse too. The message never holds a secret. */
export class EvaluationError extends Error {
  override readonly name: string = 'EvaluationError';
}

/** Something that ARM may well accept, but that this evaluator does not implement. */
export class UnsupportedError extends Error {
  override readonly name: string = 'UnsupportedError';
  /** A noun phrase, such as "the function environment()". */
  readonly construct: string;

  constructor(construct: string) {
    super(`${construct} is not supported`);
    this.construct = construct;
  }
}

/** The evaluation is past a limit. The message names it, and quotes no value. */
export class LimitError extends Error {
  override readonly name: string = 'LimitError';
}
