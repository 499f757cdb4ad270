import type { Diagnostic } from './diagnostics.ts';

/** The Bicep that the image has. */
export const SUPPORTED_BICEP = '0.47.16';

/** What a Bicep says of a token, a statement, a function, a decorator or a type that it does not know yet. */
const MAY_BE_TOO_NEW = /^BCP(001|007|009|018|035|057|082|107|108|129|206|302|337|391)$/;

/** A line for errors that a newer Bicep might not give. */
export function versionHint(errors: Pick<Diagnostic, 'code'>[], version: string | undefined): string[] {
  const isOlder =
    version !== undefined && version.localeCompare(SUPPORTED_BICEP, 'en', { numeric: true }) < 0;
  return isOlder && errors.some(({ code }) => MAY_BE_TOO_NEW.test(code))
    ? [
        `this is Bicep ${version}: if the file uses newer syntax, install ${SUPPORTED_BICEP}, which the controller's image has`,
      ]
    : [];
}
