import { isFloat } from '../arguments.ts';
import { Decimal } from './decimal.ts';
import { InputError, quote } from '../input-error.ts';
import { formatPicture } from './number-picture.ts';

const MOST_DIGITS = 101;

/** .NET's numeric formats in the invariant culture: a letter and a precision, or a picture such as `#,##0.0`. */
export function formatNumber(number: number | bigint, format: string): string {
  const value = isFloat(number) ? Number(number) : BigInt(number);
  const standard = /^([a-z])(\d*)$/i.exec(format || 'G');
  if (!standard) return formatPicture(value, format);

  const [, letter = '', digits = ''] = standard;
  const roundTrips = typeof value === 'number' && /r/i.test(letter);
  const precision = digits === '' || roundTrips ? undefined : Number(digits);
  const exact = Decimal.of(value, MOST_DIGITS);
  const ties = typeof value === 'bigint' ? 'up' : 'even';
  const toPlaces = (decimal: Decimal): string =>
    fixed(decimal.toPlaces(precision ?? 2, ties), precision ?? 2);
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  const exponentMark = letter === letter.toUpperCase() ? 'E' : 'e';

  switch (letter.toUpperCase()) {
    case 'F':
      return sign + toPlaces(exact);
    case 'N':
      return sign + grouped(toPlaces(exact));
    case 'P':
      return `${sign}${grouped(toPlaces(exact.timesTenTo(2)))} %`;
    case 'C':
      return value < 0 ? `(¤${grouped(toPlaces(exact))})` : `¤${grouped(toPlaces(exact))}`;
    case 'E': {
      const places = precision ?? 6;
      return sign + scientific(exact.toSignificant(places + 1, ties), places, exponentMark, 3);
    }
    case 'R':
    case 'G':
      if (precision) return sign + general(exact.toSignificant(precision, ties), precision, exponentMark);
      return sign + general(Decimal.of(value), typeof value === 'bigint' ? Infinity : 17, exponentMark);
    default:
      if (typeof value !== 'bigint' || !/[bdx]/i.test(letter)) {
        throw new InputError(`${quote(format)} is not a format for this number`);
      }
      return formatInteger(value, letter, precision ?? 0);
  }
}

function formatInteger(value: bigint, letter: string, width: number): string {
  if (/d/i.test(letter)) return (value < 0n ? '-' : '') + Decimal.of(value).whole.padStart(width || 1, '0');
  const bits = BigInt.asUintN(64, value).toString(/b/i.test(letter) ? 2 : 16);
  return (letter === 'X' ? bits.toUpperCase() : bits).padStart(width, '0');
}

function fixed({ whole, fraction }: Decimal, places: number): string {
  return (whole || '0') + (places === 0 ? '' : `.${fraction.padEnd(places, '0')}`);
}

function grouped(text: string): string {
  return text.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

function scientific(number: Decimal, places: number, mark: string, exponentWidth: number): string {
  const exponent = number.isZero ? 0 : number.point - 1;
  const power = String(Math.abs(exponent)).padStart(exponentWidth, '0');
  return `${fixed(number.timesTenTo(-exponent), places)}${mark}${exponent < 0 ? '-' : '+'}${power}`;
}

function general(number: Decimal, wholeDigits: number, mark: string): string {
  return number.point > Math.max(wholeDigits, number.digits.length) || number.point < -3
    ? scientific(number, number.digits.length - 1, mark, 2)
    : fixed(number, number.fraction.length);
}
