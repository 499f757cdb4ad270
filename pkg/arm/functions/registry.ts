import { accessFunctions } from './access.ts';
import type { BuiltIn } from './built-in.ts';
import { cidrFunctions } from './cidr.ts';
import { dateFunctions } from './dates.ts';
import { encodingFunctions } from './encodings.ts';
import { hashFunctions } from './hashes.ts';
import { lambdaFunctions } from './lambdas.ts';
import { logicFunctions } from './logic.ts';
import { numberFunctions } from './numbers.ts';
import { objectFunctions } from './objects.ts';
import { sequenceFunctions } from './sequences.ts';
import { setFunctions } from './sets.ts';
import { stringFunctions } from './strings.ts';
import { uriFunctions } from './uris.ts';

/** By lower-case name. */
export const builtIns: ReadonlyMap<string, BuiltIn> = new Map(
  [
    accessFunctions,
    cidrFunctions,
    dateFunctions,
    encodingFunctions,
    hashFunctions,
    lambdaFunctions,
    logicFunctions,
    numberFunctions,
    objectFunctions,
    sequenceFunctions,
    setFunctions,
    stringFunctions,
    uriFunctions,
  ].flatMap((group) =>
    Object.entries(group).map(([name, builtIn]) => [name.toLowerCase(), builtIn] as const),
  ),
);
