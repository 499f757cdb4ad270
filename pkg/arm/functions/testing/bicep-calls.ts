import * as fc from 'fast-check';
import {
  anything,
  array,
  arrayOf,
  between,
  boolean,
  fraction,
  inSequence,
  integer,
  key,
  longText,
  member,
  mostly,
  object,
  objectOf,
  oneOf,
  quote,
  rawText,
  repeated,
  smallInteger,
  type Source,
  text,
  textAndPart,
} from './bicep-literals.ts';
import * as embedded from './embedded-languages.ts';

/** `any()` hides a value from Bicep's type checker and from its constant folding, and compiles to nothing. */
const hidden = (value: Source): Source => value.map((source) => `any(${source})`);
/** Now and then of the wrong type. */
const argument = (value: Source): Source => hidden(mostly(value, anything));

function exactCall(name: string, ...args: Source[]): Source {
  return fc.tuple(...args).map((sources) => `${name}(${sources.join(', ')})`);
}

function call(name: string, ...args: Source[]): Source {
  return exactCall(name, ...args.map(argument));
}

function operation(left: Source, operator: string, right = left): Source {
  return inSequence(argument(left), oneOf(` ${operator} `), argument(right));
}

function search(name: string): Source {
  return fc.oneof(
    call(name, text, text),
    textAndPart.map(([whole, part]) => `${name}(any(${whole}), any(${part}))`),
  );
}

const base64Of = (plain: Source): Source => plain.map((raw) => Buffer.from(raw).toString('base64'));
const sequence = fc.oneof(text, array);
const index = mostly(smallInteger, integer);
const integers = arrayOf(smallInteger, 6);
const failing = oneOf('1 / any(0) == 0');
const condition = mostly(boolean, failing);
const comparison = (operator: string): Source =>
  fc.oneof(operation(text, operator), operation(mostly(integer, fraction), operator));
const step = fc.oneof(key, smallInteger).map((source) => `[any(${source})]`);
const container = fc.oneof(object, array, objectOf(array), arrayOf(object));
const keyOfItem = oneOf('x => any(x)', "x => 'k${x}'", 'x => string(length(any(x)) > 1)');
const valueOfItem = oneOf('x => [x]', 'x => null', 'x => toUpper(any(x))');
const keyed = (name: string): Source =>
  fc.oneof(
    exactCall(name, argument(arrayOf(key)), keyOfItem),
    exactCall(name, argument(arrayOf(key)), keyOfItem, valueOfItem),
  );
const extreme = (name: string): Source =>
  fc.oneof(call(name, arrayOf(mostly(integer, fraction))), call(name, integer, integer, smallInteger));

/** Bicep expressions, by the ARM function that each exercises. */
export const calls: Record<string, Source> = {
  add: operation(integer, '+'),
  sub: operation(integer, '-'),
  mul: operation(integer, '*'),
  div: operation(integer, '/'),
  mod: operation(integer, '%'),
  min: extreme('min'),
  max: extreme('max'),
  int: call('int', inSequence(oneOf('', '', ' ', '+', '0'), integer, oneOf('', '', ' ', '.0')).map(quote)),
  range: call('range', index, smallInteger),

  equals: fc.oneof(operation(member, '=='), operation(text, '=~')),
  less: comparison('<'),
  lessOrEquals: comparison('<='),
  greater: comparison('>'),
  greaterOrEquals: comparison('>='),
  not: inSequence(oneOf('!'), argument(boolean)),
  and: operation(condition, '&&'),
  or: operation(condition, '||'),
  if: inSequence(argument(boolean), oneOf(' ? '), operation(mostly(member, failing), ':')),
  // The right side never fails: this Bicep always evaluates it, but `x ?? fail(…)` in later ones does not.
  coalesce: operation(fc.oneof(oneOf('null'), member), '??'),
  bool: call('bool', fc.oneof(smallInteger, oneOf('true', 'FALSE', ' True ', '1', 'yes', '').map(quote))),

  string: call('string', anything),
  format: fc.oneof(
    call('format', embedded.compositeFormat, integer, anything),
    call('format', embedded.compositeFormat, fraction, smallInteger),
    inSequence(
      oneOf("'[{${", "'${"),
      hidden(text),
      oneOf('}}${', '}-${'),
      hidden(integer),
      oneOf("}]'", "}'"),
    ),
  ),
  toLower: call('toLower', longText),
  toUpper: call('toUpper', longText),
  trim: call('trim', text),
  startsWith: search('startsWith'),
  endsWith: search('endsWith'),
  join: call('join', arrayOf(mostly(text, member)), text),
  split: fc.oneof(
    search('split'),
    call('split', longText, arrayOf(oneOf('a', 'ab', 'b', '', '.', '\\').map(quote))),
  ),
  replace: fc.oneof(
    call('replace', longText, text, text),
    textAndPart.map(([whole, part]) => `replace(any(${whole}), any(${part}), '$&')`),
  ),
  substring: fc.oneof(call('substring', longText, index), call('substring', longText, index, index)),
  padLeft: fc.oneof(
    call('padLeft', text, between(-1, 18)),
    call('padLeft', integer, between(-1, 18), oneOf("'0'", "'\\u{e9}'", "''", "'ab'")),
  ),
  uniqueString: fc.oneof(call('uniqueString', longText), call('uniqueString', text, text, text)),
  guid: fc.oneof(call('guid', longText), call('guid', text, text, text)),

  json: call('json', embedded.rawJson.map(quote)),
  base64: call('base64', longText),
  base64ToString: call(
    'base64ToString',
    fc.oneof(base64Of(rawText), repeated(oneOf('YQ', '/w', '=', '==', ' ', '-'), 4)).map(quote),
  ),
  base64ToJson: call('base64ToJson', base64Of(embedded.rawJson).map(quote)),
  dataUri: call('dataUri', anything),
  dataUriToString: call('dataUriToString', embedded.dataUri),
  uriComponent: call('uriComponent', longText),
  uriComponentToString: call('uriComponentToString', embedded.escapedText.map(quote)),
  uri: call('uri', embedded.baseUri, embedded.uriReference),

  createArray: hidden(array).map((source) => `[${source}][0]`),
  createObject: fc
    .tuple(key, key, member)
    .map(([a, b, value]) => `[{'\${any(${a})}': ${value}, '\${string(any(${b}))}': 1}][0]`),
  array: call('array', anything),
  concat: fc.oneof(
    call('concat', text, text, integer),
    call('concat', array, array),
    call('concat', anything),
  ),
  flatten: call('flatten', arrayOf(mostly(array, member))),
  length: call('length', fc.oneof(sequence, object)),
  empty: call('empty', anything),
  first: call('first', sequence),
  last: call('last', sequence),
  take: call('take', sequence, index),
  skip: call('skip', sequence, index),
  contains: fc.oneof(search('contains'), call('contains', array, member), call('contains', object, key)),
  indexOf: fc.oneof(search('indexOf'), search('indexOf'), call('indexOf', array, member)),
  lastIndexOf: fc.oneof(search('lastIndexOf'), search('lastIndexOf'), call('lastIndexOf', array, member)),
  union: fc.oneof(
    call('union', array, array),
    call('union', object, object),
    call('union', object, object, object),
  ),
  intersection: fc.oneof(call('intersection', array, array), call('intersection', object, object)),
  shallowMerge: call('shallowMerge', arrayOf(mostly(object, member))),
  items: call('items', object),
  objectKeys: call('objectKeys', object),
  tryGet: fc.oneof(
    inSequence(
      argument(container),
      step.map((source) => source.replace('[', '[?')),
      repeated(step, 1),
    ),
    inSequence(argument(container), step),
  ),

  map: exactCall(
    'map',
    argument(integers),
    oneOf('x => [x]', '(x, i) => x * i', 'x => map([1, 2], y => x / y)', 'x => 6 / x'),
  ),
  filter: exactCall('filter', argument(integers), oneOf('x => x > 2', '(x, i) => i != 1', 'x => any(x)')),
  reduce: exactCall(
    'reduce',
    argument(integers),
    argument(integer),
    oneOf('(a, x) => a + x', "(a, x, i) => '${a}:${x}@${i}'"),
  ),
  sort: fc.oneof(
    exactCall('sort', argument(arrayOf(text, 6)), oneOf('(a, b) => a < b', '(a, b) => a >= b')),
    exactCall(
      'sort',
      argument(arrayOf(between(0, 40), 24)),
      oneOf('(a, b) => a % 3 < b % 3', '(a, b) => a % 3 >= b % 3'),
    ),
  ),
  toObject: keyed('toObject'),
  groupBy: keyed('groupBy'),
  mapValues: exactCall('mapValues', argument(object), valueOfItem),

  // No stray text: Bicep drops the characters that do not belong in a network, and we refuse them.
  parseCidr: exactCall('parseCidr', hidden(embedded.network)),
  // Bicep lists every subnet or host to find one, so larger choices take it minutes.
  cidrSubnet: fc
    .tuple(embedded.networkAndLength, fc.integer({ min: -1, max: 6 }), smallInteger)
    .map(
      ([[network, length], more, which]) =>
        `cidrSubnet(any(${network}), any(${length + more}), any(${which}))`,
    ),
  cidrHost: exactCall('cidrHost', hidden(embedded.smallNetwork), hidden(between(-2, 16))),
  dateTimeAdd: fc.oneof(
    call('dateTimeAdd', embedded.dateTime, embedded.duration),
    call('dateTimeAdd', embedded.dateTime, embedded.duration, embedded.dateFormat),
  ),
  dateTimeToEpoch: call('dateTimeToEpoch', embedded.dateTime),
  dateTimeFromEpoch: call('dateTimeFromEpoch', integer),
};

/** Text that Bicep must escape so that ARM does not take it for an expression. */
export const literals: Source = fc.oneof(
  anything,
  inSequence(oneOf('[', '[[', ' ['), rawText, oneOf(']', '] ', '')).map(quote),
);
