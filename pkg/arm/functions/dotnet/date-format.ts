import { type Moment, MONTHS, TICKS_PER_SECOND, ticksToEpoch, utcTicks } from './date-parse.ts';
import { InputError, quote } from '../input-error.ts';

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

const STANDARD_FORMATS = new Map(
  Object.entries({
    d: 'MM/dd/yyyy',
    D: 'dddd, dd MMMM yyyy',
    f: 'dddd, dd MMMM yyyy HH:mm',
    F: 'dddd, dd MMMM yyyy HH:mm:ss',
    g: 'MM/dd/yyyy HH:mm',
    G: 'MM/dd/yyyy HH:mm:ss',
    mM: 'MMMM dd',
    oO: 'yyyy-MM-ddTHH:mm:ss.fffffffzzz',
    rR: "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
    s: 'yyyy-MM-ddTHH:mm:ss',
    t: 'HH:mm',
    T: 'HH:mm:ss',
    u: 'yyyy-MM-dd HH:mm:ssZ',
    yY: 'yyyy MMMM',
  }).flatMap(([letters, pattern]) => Array.from(letters, (letter) => [letter, pattern] as const)),
);

/** A run of one specifier, quoted text, an escaped character, `%` and one character, or any one character. */
const PART = /([dfFghHmMstyz])\1*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\\.|%[^%]|./gs;

/** .NET's standard and custom date formats, in the invariant culture. */
export function formatMoment(moment: Moment, format: string): string {
  const pattern = format.length === 1 ? STANDARD_FORMATS.get(format) : format || 'MM/dd/yyyy HH:mm:ss zzz';
  const invalid = (): InputError => new InputError(`${quote(format)} is not a date format`);
  if (pattern === undefined) throw invalid();
  const shown = /^[rRu]$/.test(format) ? { ticks: utcTicks(moment), offsetMinutes: 0 } : moment;

  const pieces: string[] = [];
  for (const [match] of pattern.matchAll(PART)) {
    const part = match.replace(/^%(?=.)/s, '');
    if (/^(['"\\%]|f{8,}|F{8,})$/.test(part)) throw invalid();
    const piece = formatPart(shown, part);
    // A fraction that shows nothing takes its point with it.
    if (piece === '' && part.startsWith('F')) pieces.push((pieces.pop() ?? '').replace(/\.$/, ''));
    else if (piece !== '') pieces.push(piece);
  }
  return pieces.join('');
}

function formatPart({ ticks, offsetMinutes }: Moment, part: string): string {
  const date = new Date(ticksToEpoch(ticks) * 1000);
  const { length } = part;
  const digits = (value: number, width = Math.min(length, 2)): string => String(value).padStart(width, '0');
  const name = (full = ''): string => (length === 3 ? full.slice(0, 3) : full);
  const fraction = digits(Number(ticks % TICKS_PER_SECOND), 7).slice(0, length);
  const zone = (width: number): string =>
    (offsetMinutes < 0 ? '-' : '+') +
    digits(Math.trunc(Math.abs(offsetMinutes) / 60), Math.min(width, 2)) +
    (width > 2 ? `:${digits(Math.abs(offsetMinutes) % 60, 2)}` : '');

  switch (part.charAt(0)) {
    case 'y':
      return length > 2 ? digits(date.getUTCFullYear(), length) : digits(date.getUTCFullYear() % 100);
    case 'M':
      return length > 2 ? name(MONTHS[date.getUTCMonth()]) : digits(date.getUTCMonth() + 1);
    case 'd':
      return length > 2 ? name(WEEKDAYS[date.getUTCDay()]) : digits(date.getUTCDate());
    case 'H':
      return digits(date.getUTCHours());
    case 'h':
      return digits(date.getUTCHours() % 12 || 12);
    case 'm':
      return digits(date.getUTCMinutes());
    case 's':
      return digits(date.getUTCSeconds());
    case 'f':
      return fraction;
    case 'F':
      return fraction.replace(/0+$/, '');
    case 't':
      return (date.getUTCHours() < 12 ? 'AM' : 'PM').slice(0, length);
    case 'g':
      return 'A.D.';
    case 'z':
      return zone(length);
    case 'K':
      return zone(3);
    case '\\':
      return part.slice(1);
    case "'":
    case '"':
      return part.slice(1, -1).replace(/\\(.)/gs, '$1');
    default:
      return part;
  }
}
