import type { BuiltIns } from './built-in.ts';
import { formatMoment } from './dotnet/date-format.ts';
import {
  checkYear,
  epochToTicks,
  parseDuration,
  parseMoment,
  ticksToEpoch,
  utcTicks,
} from './dotnet/date-parse.ts';
import { toInteger } from './numbers.ts';

// The Z is only a letter: ARM writes the local time before it, whatever the offset.
const DEFAULT_FORMAT = 'yyyy-MM-ddTHH:mm:ssZ';

export const dateFunctions: BuiltIns = {
  dateTimeAdd: {
    arity: [2, 3],
    parsesText: true,
    run(args) {
      const start = parseMoment(args.string(0));
      const end = checkYear({ ...start, ticks: start.ticks + parseDuration(args.string(1)) });
      return formatMoment(end, args.has(2) ? args.string(2) : DEFAULT_FORMAT);
    },
  },
  dateTimeToEpoch: { arity: [1, 1], run: (args) => ticksToEpoch(utcTicks(parseMoment(args.string(0)))) },
  dateTimeFromEpoch: {
    arity: [1, 1],
    run: (args) =>
      formatMoment(
        checkYear({ ticks: epochToTicks(BigInt(toInteger(args.value(0)))), offsetMinutes: 0 }),
        DEFAULT_FORMAT,
      ),
  },
};
