import { type Command, Option } from 'commander';
import {
  formatLimit,
  LIMIT_FLAGS,
  type LimitName,
  LIMITS,
  type Limits,
  MIB,
} from '../../../pkg/base/limits.ts';
import { durationOption, integerIn } from './parsers.ts';

const DESCRIPTIONS: Record<LimitName, string> = {
  artifactBytes: 'the size of an artifact, packed',
  unpackedBytes: 'the size of an artifact, unpacked',
  artifactFiles: 'the files in an artifact',
  fileBytes: 'the size of a file that Bicep has to read',
  nesting: 'how deep brackets and values nest',
  moduleDepth: 'how deep modules nest',
  loopItems: 'the items in a loop',
  resources: 'the resources of a release',
  valueBytes: 'the size of an evaluated value',
  evaluationMs: 'the CPU time to evaluate one file',
  evaluationBytes: 'the memory for the values of one file',
  compileMs: 'the time to compile one file',
  compileBytes: "the size of Bicep's heap",
};

const NAMES = Object.keys(LIMITS) as LimitName[];

export function addLimitFlags(command: Command): void {
  for (const name of NAMES) command.addOption(optionFor(name));
}

export function readLimits(command: Command): Limits {
  const entries = NAMES.map((name) => [
    name,
    command.getOptionValue(optionFor(name).attributeName()) as number,
  ]);
  return Object.fromEntries(entries) as Limits;
}

function optionFor(name: LimitName): Option {
  const { flag, unit } = LIMIT_FLAGS[name];
  const [description, initial] = [DESCRIPTIONS[name], formatLimit(name, LIMITS[name])];
  if (unit === 'ms') return durationOption(`${flag} <duration>`, description, initial);
  const [placeholder, scale] = unit === 'bytes' ? ['MiB', MIB] : ['count', 1];
  return new Option(`${flag} <${placeholder}>`, description)
    .argParser((text) => integerIn(1, 100_000_000)(text) * scale)
    .default(LIMITS[name], initial);
}
