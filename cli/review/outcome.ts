import { errorMessage } from '../../pkg/base/thrown.ts';
import { log, print } from '../output.ts';
import { annotations, type Roots } from './github.ts';
import type { Remarks } from './remarks.ts';

/** Prints the warnings, and throws the errors. */
export function conclude(
  { warnings, errors }: Omit<Remarks, 'handOffs'>,
  format: string,
  roots?: Roots,
): void {
  if (format !== 'github') {
    for (const warning of warnings) log.warning(warning);
    if (errors.length > 0) throw new Error(errors.join('\n✗ '));
    return;
  }
  print(annotations('warning', warnings, roots) + annotations('error', errors, roots));
  // The runner would obey a command in a message on stderr too, so no message is repeated there.
  if (errors.length > 0) throw new Error(errors.length === 1 ? '1 error' : `${errors.length} errors`);
}

/** What stops the work is an error like any other, so it becomes an annotation too. */
export function concludingOnFailure<T>(work: Promise<T>, format: string): Promise<T> {
  return work.catch((error: unknown) => {
    conclude({ warnings: [], errors: errorMessage(error).split('\n✗ ') }, format);
    throw error;
  });
}
