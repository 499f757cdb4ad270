import * as fc from 'fast-check';

/** Generates Bicep source text. */
export type Source = fc.Arbitrary<string>;

export function oneOf(...choices: string[]): Source {
  return fc.constantFrom(...choices);
}

export function inSequence(...parts: Source[]): Source {
  return fc.tuple(...parts).map((texts) => texts.join(''));
}

export function repeated(piece: Source, maxLength: number, separator = ''): Source {
  return fc.array(piece, { maxLength }).map((pieces) => pieces.join(separator));
}

export function mostly(usual: Source, rare: Source): Source {
  return fc.oneof({ arbitrary: usual, weight: 11 }, { arbitrary: rare, weight: 1 });
}

export function quote(text: string): string {
  const escaped = text.replace(/['\\$]/g, '\\$&').replace(/[^ -~]/gu, (character) => {
    return `\\u{${character.codePointAt(0)?.toString(16) ?? ''}}`;
  });
  return `'${escaped}'`;
}

export function between(min: number, max: number): Source {
  return fc.integer({ min, max }).map(String);
}

const character = fc.oneof(
  oneOf('a', 'A', 'b', 'B', 'ab'),
  oneOf(...Array.from('019 ,-_./:*+%&=?#$\'"\\[]{}()\t\r\n'), '[[', '${', 'i', 'I', 's', 'ss', 'k', 'z'),
  oneOf(...Array.from('eéÉñßıİσςΣяЯ中😀𐐨𐐀\u00a0\u0085\u2028\ufeff\u200b'), 'e\u0301'),
);

export const rawText = repeated(character, 5);
export const text = rawText.map(quote);
export const longText = repeated(character, 30).map(quote);

/** A text, and a part of it whose letter case may differ. */
export const textAndPart: fc.Arbitrary<[string, string]> = fc
  .tuple(fc.array(character, { maxLength: 6 }), fc.nat(3), fc.nat(3), fc.boolean())
  .map(([characters, start, trimmed, upper]) => {
    const part = characters.slice(start, characters.length - trimmed).join('');
    return [quote(characters.join('')), quote(upper ? part.toUpperCase() : part)];
  });

const edges = [2n ** 31n, 2n ** 32n, 2n ** 53n, 2n ** 63n - 2n].flatMap((edge) => [
  edge - 1n,
  edge,
  edge + 1n,
]);

export const smallInteger = between(-2, 6);
export const integer = fc.oneof(
  smallInteger,
  between(-100_000, 100_000),
  oneOf(...edges.flatMap((edge) => [`${edge}`, `-${edge}`]), '(any(-9223372036854775807) - 1)'),
  fc.bigInt({ min: 1n - 2n ** 63n, max: 2n ** 63n - 1n }).map(String),
);

export const fraction = inSequence(
  oneOf('', '-'),
  oneOf('0', '1', '12', '999', '1234567'),
  oneOf('.0', 'e1', '.5', '.25', '.125', '.1', '.005', '.999', '.5e-7', '.25e-3'),
).map((digits) => `json('${digits}')`);

export const boolean = oneOf('true', 'false');

const KEYS = [
  'a',
  'A',
  'b',
  'B',
  'c',
  'é',
  'É',
  '_',
  'a b',
  '',
  '[x]',
  "it's",
  'copy',
  '__proto__',
  'constructor',
  '1',
  '80',
  '443',
];
export const key = oneOf(...KEYS).map(quote);

export function arrayOf(item: Source, maxLength = 4): Source {
  return repeated(item, maxLength, ', ').map((items) => `[${items}]`);
}

export function objectOf(member: Source): Source {
  return fc
    .uniqueArray(fc.tuple(key, member), { maxLength: 4, selector: ([name]) => decodedLowerCase(name) })
    .map((members) => `{${members.map(([name, value]) => `${name}: ${value}`).join(', ')}}`);
}

function decodedLowerCase(literal: string): string {
  return literal.replace('\\u{c9}', '\\u{e9}').toLowerCase();
}

/** From so few values that two often coincide. */
const common = oneOf(
  '1',
  "json('1.0')",
  '2',
  "'a'",
  "'A'",
  "'1'",
  'null',
  'true',
  '[]',
  '[1]',
  '{}',
  '{a: 1}',
  '{A: 1}',
);
const scalar = fc.oneof(common, text, integer, boolean);
const shallow = fc.oneof(common, scalar, arrayOf(scalar, 2), objectOf(common));

export const array = fc.oneof(arrayOf(common), arrayOf(shallow));
export const object = fc.oneof(objectOf(common), objectOf(shallow), objectOf(objectOf(common)));
export const anything = fc.oneof(common, scalar, fraction, array, object);
export const member = fc.oneof(common, shallow);
