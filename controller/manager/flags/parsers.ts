import { InvalidArgumentError, Option } from 'commander';
import { formatDuration, parseDuration } from '../../../pkg/base/duration.ts';
import { errorMessage } from '../../../pkg/base/thrown.ts';

export interface ListenAddress {
  /** Undefined means every interface. */
  host: string | undefined;
  port: number;
}

export function nonEmpty(value: string | undefined): string | undefined {
  return value === '' ? undefined : value;
}

export function durationOption(flags: string, description: string, initial: string): Option {
  const parse = (text: string): number => {
    try {
      return parseDuration(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };
  return new Option(flags, description)
    .argParser(parse)
    .default(parse(initial), formatDuration(parse(initial)));
}

export function addressOption(flags: string, description: string, initial: string): Option {
  const parse = (text: string): ListenAddress => {
    const [, host, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? [];
    if (port === undefined || Number(port) > 65535)
      throw new InvalidArgumentError('Write it like :8080 or 127.0.0.1:8080.');
    return { host: nonEmpty(host), port: Number(port) };
  };
  return new Option(flags, description).argParser(parse).default(parse(initial), initial);
}

export function integerIn(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0.');
}

export function httpUrl(text: string): string {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? '')) return text;
  throw new InvalidArgumentError('Give an http or https URL.');
}

export function clusterId(text: string): string {
  if (/^[\w.-]+$/.test(text)) return text;
  throw new InvalidArgumentError('Use letters, digits, dots and hyphens.');
}

/** As Go reads one: `--flag`, `--flag=true` or `--flag=false`. */
export function booleanOption(flag: string, description: string, initial: boolean): Option {
  const option = new Option(`${flag} [boolean]`, description).default(initial).argParser((text) => {
    if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
    throw new InvalidArgumentError('Give true or false.');
  });
  // Commander would take a name that starts with "no-" for the opposite of another flag.
  option.negate = false;
  return option;
}
