// When a policy's freezes hold.
import { Cron } from 'croner';
import type { Freeze } from '../../api/policy.ts';
import { parseDuration } from '../../pkg/base/duration.ts';
import { errorMessage } from '../../pkg/base/thrown.ts';

/** Gives the end of a window that includes the time, if one does. A window includes its beginning and not its end. */
export type Windows = (time: number) => number | undefined;

/** Its message begins with the field that is wrong. */
export class InvalidFreezeError extends Error {}

/** Windows that follow each other without a gap may never end. */
const MOST_WINDOWS = 100;

/** Throws `InvalidFreezeError`. */
export function windowsOf({
  schedule,
  duration = '',
  timeZone = 'UTC',
  from = '',
  to = '',
}: Freeze): Windows {
  if (schedule === undefined) {
    const [start, end] = [Date.parse(from), Date.parse(to)];
    if (!(start < end))
      throw new InvalidFreezeError('to: it is not after from: write both like 2027-12-24T00:00:00Z');
    return (time) => (start <= time && time < end ? end : undefined);
  }
  const cron = cronOf(schedule, checkedZone(timeZone));
  const length = lengthOf(duration);
  return (time) => {
    const start = cron.nextRun(new Date(time - length))?.getTime();
    return start !== undefined && start <= time ? start + length : undefined;
  };
}

/** The first time from `now` on that no window includes. `isEnd` is false where the search gave up before it. */
export function thawOf(all: Windows[], now: number): { time: number; isEnd: boolean } {
  let time = now;
  for (let count = 0; count < MOST_WINDOWS; count++) {
    const ends = all.flatMap((windows) => windows(time) ?? []);
    if (ends.length === 0) return { time, isEnd: true };
    time = Math.max(...ends);
  }
  return { time, isEnd: false };
}

function checkedZone(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    throw new InvalidFreezeError(
      `timeZone: ${JSON.stringify(timeZone)} is no time zone: use an IANA name, such as Europe/Berlin`,
    );
  }
}

function cronOf(schedule: string, timezone: string): Cron {
  try {
    // The library would take a text with a colon for a single date.
    if (schedule.includes(':')) throw new Error('it has a colon');
    const cron = new Cron(schedule, { timezone, mode: '5-part' });
    if (cron.nextRun() === null) throw new Error('no day matches it');
    return cron;
  } catch (error) {
    const cause = errorMessage(error).replace(/^CronPattern: |\.$/g, '');
    throw new InvalidFreezeError(
      `schedule: ${JSON.stringify(schedule)} is no cron line (${cause}): write minute, hour, day, month and weekday, as in "0 17 * * FRI"`,
    );
  }
}

function lengthOf(duration: string): number {
  try {
    return parseDuration(duration);
  } catch {
    throw new InvalidFreezeError(`duration: ${JSON.stringify(duration)} is no duration: write it like 63h`);
  }
}
