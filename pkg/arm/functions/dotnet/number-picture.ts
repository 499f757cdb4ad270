import { Decimal } from './decimal.ts';

/** Quoted text, an escaped character, an exponent, or any one character. */
const PART = /'[^']*'?|"[^"]*"?|\\.?|e[-+]?0+|./gis;
const EXPONENT = /^e[-+]?0+$/i;

/** What one section of a picture asks for. */
interface Layout {
  parts: string[];
  /** Placeholders before the point, and how many digits must show there. */
  wholeSlots: number;
  leastWhole: number;
  fractionSlots: number;
  leastFraction: number;
  grouped: boolean;
  scientific: boolean;
  /** The power of ten that `%`, `‰` and trailing commas multiply by. */
  scale: number;
}

/** .NET's custom numeric formats. Up to three sections serve positive numbers, negative ones and zero. */
export function formatPicture(value: number | bigint, picture: string): string {
  const sections: string[][] = [[]];
  for (const [part] of picture.matchAll(PART)) {
    if (part === ';') sections.push([]);
    else sections.at(-1)?.push(part);
  }
  const [first = [], second = [], third = []] = sections;
  const hasOwnSign = value < 0 && second.length > 0;
  const layout = measure(hasOwnSign ? second : first);
  const scaled = Decimal.of(value, 15).timesTenTo(layout.scale);
  const rounded = layout.scientific
    ? scaled.toSignificant(layout.wholeSlots + layout.fractionSlots)
    : scaled.toPlaces(layout.fractionSlots);
  if (rounded.isZero && third.length > 0) return draw(rounded, measure(third));
  const text = draw(rounded, rounded.isZero ? measure(first) : layout);
  // A fraction that rounds to zero keeps its sign, and an integer does not.
  const needsSign = value < 0 && (rounded.isZero ? typeof value === 'number' : !hasOwnSign);
  return needsSign && (text !== '' || rounded.point !== 0) ? `-${text}` : text;
}

function measure(parts: string[]): Layout {
  const skeleton = parts.filter((part) => /^[#0.,]$/.test(part)).join('');
  const [before = '', ...after] = skeleton.split('.');
  const whole = before.replaceAll(',', '');
  const fraction = after.join('').replaceAll(',', '');
  const trailingCommas = /[#0](,*)$/.exec(before)?.[1]?.length ?? 0;
  const count = (symbol: string): number => parts.filter((part) => part === symbol).length;
  return {
    parts,
    wholeSlots: whole.length,
    leastWhole: whole.replace(/^#+/, '').length,
    fractionSlots: fraction.length,
    leastFraction: fraction.lastIndexOf('0') + 1,
    grouped: /[#0],+[#0]/.test(before),
    scientific: parts.some((part) => EXPONENT.test(part)),
    scale: 2 * count('%') + 3 * count('‰') - 3 * trailingCommas,
  };
}

function draw(number: Decimal, layout: Layout): string {
  const exponent = layout.scientific && !number.isZero ? number.point - layout.wholeSlots : 0;
  const mantissa = number.timesTenTo(-exponent);
  const fraction = mantissa.fraction.padEnd(layout.leastFraction, '0');
  const whole = Array.from(
    mantissa.whole.padStart(layout.scientific ? layout.wholeSlots : layout.leastWhole, '0'),
  );
  const withCommas = whole.map((digit, index) => {
    const toTheRight = whole.length - index - 1;
    return layout.grouped && toTheRight > 0 && toTheRight % 3 === 0 ? `${digit},` : digit;
  });
  let slot = 0;
  let [pointDrawn, exponentDrawn] = [false, false];
  // The first placeholder, or else the point, takes all the digits that the others have no room for.
  const wholeDigits = (leave: number): string =>
    withCommas.splice(0, Math.max(withCommas.length - leave, 0)).join('');

  const drawn = layout.parts.map((part) => {
    if (part === '0' || part === '#') {
      const place = slot++ - layout.wholeSlots;
      return place < 0 ? wholeDigits(-place - 1) : fraction.charAt(place);
    }
    if (part === '.') {
      if (pointDrawn) return '';
      pointDrawn = true;
      return wholeDigits(0) + (fraction === '' || layout.fractionSlots === 0 ? '' : '.');
    }
    if (EXPONENT.test(part) && !exponentDrawn) {
      exponentDrawn = true;
      return drawExponent(exponent, part);
    }
    return literal(part);
  });
  return drawn.join('');
}

function drawExponent(exponent: number, part: string): string {
  const plus = part.includes('+') ? '+' : '';
  const width = Math.min(part.length - part.indexOf('0'), 10);
  return part.charAt(0) + (exponent < 0 ? '-' : plus) + String(Math.abs(exponent)).padStart(width, '0');
}

function literal(part: string): string {
  const opening = part.charAt(0);
  if (opening === "'" || opening === '"') return part.replaceAll(opening, '');
  if (opening === '\\') return part.slice(1);
  return part === ',' ? '' : part;
}
