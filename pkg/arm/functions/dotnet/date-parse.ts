import { InputError, quote } from '../input-error.ts';

/** .NET's `DateTimeOffset`. */
export interface Moment {
  /** What the local clock shows, in units of 100 ns since the start of the year 1. */
  ticks: bigint;
  offsetMinutes: number;
}

export const TICKS_PER_SECOND = 10_000_000n;
const SECONDS_BEFORE_1970 = 62_135_596_800n;
const END_OF_9999 = 315_537_897_600n * TICKS_PER_SECOND;

export const MONTHS =
  'January February March April May June July August September October November December'.split(' ');

const TIME = String.raw`(?<hour>\d\d?):(?<minute>\d\d?)(?::(?<second>\d\d?)(?:\.(?<fraction>\d+))?)?(?: ?(?<half>[AP]M))?`;
const ZONE = String.raw`(?: ?(?:Z|GMT|(?<sign>[-+])(?<zoneHour>\d\d?)(?::?(?<zoneMinute>\d\d))?))?`;
const WEEKDAY = '(?:(?:Sun|Mon|Tue|Wed|Thu|Fri|Sat)[a-z]*,? )?';
const FORMS = [
  ...[
    String.raw`(?<year>\d{4})[-/](?<month>\d\d?)[-/](?<day>\d\d?)`,
    String.raw`(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})`,
    String.raw`${WEEKDAY}(?<day>\d\d?) (?<month>[a-z]{3,}),? (?<year>\d{4})`,
    String.raw`${WEEKDAY}(?<month>[a-z]{3,}) (?<day>\d\d?),? (?<year>\d{4})`,
  ].map((date) => `${date}(?:[T ]${TIME})?${ZONE}`),
  // What utcNow() gives by default.
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)Z`,
].map((form) => new RegExp(`^${form}$`, 'i'));

const DURATION =
  /^(-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?=.)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d*))?S)?)?$/;

export function utcTicks({ ticks, offsetMinutes }: Moment): bigint {
  return ticks - BigInt(offsetMinutes * 60) * TICKS_PER_SECOND;
}

export function checkYear(moment: Moment): Moment {
  if ([moment.ticks, utcTicks(moment)].some((ticks) => ticks < 0n || ticks >= END_OF_9999)) {
    throw new InputError('the year must be from 1 to 9999');
  }
  return moment;
}

export function epochToTicks(seconds: bigint): bigint {
  return (seconds + SECONDS_BEFORE_1970) * TICKS_PER_SECOND;
}

export function ticksToEpoch(ticks: bigint): number {
  return Number(ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970);
}

function fractionTicks(digits = ''): bigint {
  return BigInt(digits.slice(0, 7).padEnd(7, '0'));
}

function monthNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text);
  const name = text.toLowerCase();
  return (
    MONTHS.findIndex((month) => [month, month.slice(0, 3)].some((form) => form.toLowerCase() === name)) + 1
  );
}

/** ISO 8601, and the forms that .NET's standard formats write. Without a zone, the time is UTC. */
export function parseMoment(text: string): Moment {
  const invalid = (): InputError =>
    new InputError(`${quote(text)} is not a date and time: write it as in 2020-01-31T12:00:00Z`);
  const parts = FORMS.map((form) => form.exec(text.trim())?.groups).find(Boolean);
  if (!parts) throw invalid();
  const field = (name: string): number => Number(parts[name] ?? 0);
  const month = monthNumber(parts.month ?? '') - 1;
  const isAfternoon = parts.half?.toUpperCase() === 'PM';
  const hour =
    parts.half && field('hour') <= 12 ? (field('hour') % 12) + (isAfternoon ? 12 : 0) : field('hour');
  const offset = field('zoneHour') * 60 + field('zoneMinute');

  const date = new Date(0);
  date.setUTCFullYear(field('year'), month, field('day'));
  const isValidTime =
    hour < (parts.half && !isAfternoon ? 12 : 24) && field('minute') < 60 && field('second') < 60;
  if (date.getUTCMonth() !== month || !isValidTime || field('zoneMinute') > 59 || offset > 14 * 60)
    throw invalid();
  const seconds = date.setUTCHours(hour, field('minute'), field('second')) / 1000;
  return checkYear({
    ticks: epochToTicks(BigInt(seconds)) + fractionTicks(parts.fraction),
    offsetMinutes: parts.sign === '-' ? -offset : offset,
  });
}

/** An ISO 8601 duration in ticks. ARM ignores the calendar: a year is 365 days, and a month 30. */
export function parseDuration(text: string): bigint {
  const match = DURATION.exec(text.trim());
  if (!match) throw new InputError(`${quote(text)} is not an ISO 8601 duration`);
  const field = (group: number): bigint => BigInt(match[group] ?? 0);
  const days = (field(2) + field(3) / 12n) * 365n + (field(3) % 12n) * 30n + field(4);
  const seconds = ((days * 24n + field(5)) * 60n + field(6)) * 60n + field(7);
  const ticks = seconds * TICKS_PER_SECOND + fractionTicks(match[8]);
  return match[1] === '-' ? -ticks : ticks;
}
