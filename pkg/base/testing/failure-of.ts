import { Failure } from '../failure.ts';

/** The classified failure that the work must end in. */
export async function failureOf(work: Promise<unknown>): Promise<Failure> {
  try {
    await work;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
  throw new Error('the work did not fail');
}
