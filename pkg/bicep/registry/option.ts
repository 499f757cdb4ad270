import { InvalidArgumentError, Option } from 'commander';
import { errorMessage } from '../../base/thrown.ts';
import { parseAllowList, PUBLIC_REGISTRIES } from './address.ts';

/** The same flag for the controller and the CLI. */
export function allowedRegistriesOption(): Option {
  const parse = (text: string): string[] => {
    try {
      return parseAllowList(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };
  return new Option(
    '--allowed-registries <list>',
    'where br: modules and extensions may come from, separated by commas',
  )
    .argParser(parse)
    .default(PUBLIC_REGISTRIES, PUBLIC_REGISTRIES.join(','));
}
