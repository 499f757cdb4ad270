import * as fc from 'fast-check';
import {
  between,
  inSequence,
  mostly,
  oneOf,
  quote,
  rawText,
  repeated,
  type Source,
} from './bicep-literals.ts';

// Bicep strings that hold another language: formats, JSON, URIs, networks and dates.

const optional = (part: Source): Source => fc.oneof(oneOf(''), part);
const padded = (min: number, max: number): Source =>
  between(min, max).map((digits) => digits.padStart(2, '0'));

const standardNumberFormat = inSequence(oneOf(...Array.from('BCDEFGNPRXZdegnx')), optional(between(0, 20)));
const numberPicture = repeated(
  oneOf('0', '0', '#', '#', '.', ',', '%', ';', 'E+0', 'e00', "'0'", '\\#', '-', ' x'),
  6,
);
const formatItem = inSequence(
  oneOf('{0', '{0', '{1', '{1 '),
  oneOf('', '', '', ',8', ', -8 '),
  optional(inSequence(oneOf(':'), fc.oneof(standardNumberFormat, numberPicture))),
  oneOf('}'),
);
export const compositeFormat = repeated(
  mostly(
    fc.oneof(formatItem, formatItem, oneOf('{{', '}}', '|', 'é')),
    oneOf('{', '}', '{2}', '{a}', '{0,}'),
  ),
  3,
).map(quote);

const jsonScalar = mostly(
  fc.oneof(
    oneOf(
      '1',
      '-0',
      '1.5',
      '.5',
      '25e-1',
      '010',
      '-010',
      '0x1F',
      '9223372036854775807',
      '99999999999999999999',
    ),
    oneOf(
      'true',
      'false',
      'null',
      'NaN',
      '-Infinity',
      "'it\\'s'",
      '"\\u00e9\\/"',
      '"2020-01-01T00:00:00+01:00"',
    ),
    rawText.map((text) => JSON.stringify(text)),
  ),
  oneOf('', 'True', 'nul', '08', '+1', '1a', '1.2.3', '-', '"a', '"\\x"', ':', 'undefined'),
);
const jsonList = (open: string, item: Source, close: string): Source =>
  inSequence(oneOf(open), repeated(item, 3, ', '), mostly(oneOf(close), oneOf('', `,${close}`, ']', '}')));
// No comment is put in an array, where Json.NET would keep it as an item.
const jsonKey = inSequence(oneOf('"a"', 'a', "'b'", 'A', '$_1', '"__proto__"'), oneOf(':', ' : '));
const jsonValue = (item: Source): Source =>
  fc.oneof(jsonScalar, jsonList('[', item, ']'), jsonList('{', inSequence(jsonKey, item), '}'));
export const rawJson = inSequence(
  oneOf('', '', ' \n', '/* c */', '// c\n'),
  jsonValue(jsonValue(jsonScalar)),
  oneOf('', '', ' ', ' x'),
);

export const escapedText = repeated(
  oneOf(
    'a',
    '+',
    ' ',
    'é',
    '%',
    '%2',
    '%20',
    '%2f',
    '%41',
    '%25',
    '%zz',
    '%C3%A9',
    '%c3',
    '%ff',
    '%F0%9F%98%80',
  ),
  4,
);

export const dataUri = fc
  .oneof(
    inSequence(oneOf('data:,', 'data:text/plain,', 'DATA:a/b;charset=UTF-8,', 'data:', 'text,'), escapedText),
    inSequence(
      oneOf(
        'data:',
        'data:text/plain',
        'data:text/plain;charset=utf8',
        'data:a/b;x=y',
        'data:a/b;charset=latin1',
      ),
      oneOf(';base64,'),
      mostly(
        rawText.map((text) => Buffer.from(text).toString('base64')),
        oneOf('YQ', '!'),
      ),
    ),
  )
  .map(quote);

const segment = oneOf(
  'a',
  'B',
  'c.json',
  '.',
  '..',
  '',
  'a b',
  'é',
  '%41',
  '%2f',
  '%zz',
  '{x}',
  '[1]',
  '~;=@+',
  'a\\b',
);
const path = repeated(segment, 3, '/');
const queryAndFragment = inSequence(oneOf('', '', '?', '?a=1&b=é', '?a/../b c'), oneOf('', '', '#', '#f g'));
const origin = inSequence(
  oneOf('http://', 'https://', 'HTTPS://', 'redis://', 'ws://'),
  oneOf('', '', '', 'user:p%40ss@'),
  oneOf('example.com', 'Example.COM', 'my_host', '192.0.2.1', '[2001:0DB8:0::1]'),
  mostly(oneOf('', '', ':80', ':443', ':8080'), oneOf(':', ':99999', ':x')),
);
const absoluteUri = inSequence(origin, optional(inSequence(oneOf('/'), path)), queryAndFragment);
// Once a URI has a character beyond ASCII, .NET misjudges whether the rest is escaped as it must be.
export const baseUri = mostly(
  absoluteUri.filter((uri) => !(uri.includes('é') && /[%{[\\ ]/.test(uri))),
  oneOf('', 'example.com', '/a', 'http://', 'http://a..b/'),
).map(quote);
export const uriReference = mostly(
  inSequence(oneOf('a', '/a', './', '../', 'a/', '//example.org/'), path, queryAndFragment),
  fc.oneof(absoluteUri, queryAndFragment),
).map(quote);

const ipv4 = fc.ipV4();
const ipv6 = fc.oneof(
  fc
    .array(oneOf('0', '0', '1', 'ffff', 'Db8'), { minLength: 8, maxLength: 8 })
    .map((parts) => parts.join(':')),
  oneOf('::', 'fd00::', '2001:db8::1', '::ffff:192.0.2.1'),
);
const withPrefix = (address: Source, min: number, max: number): fc.Arbitrary<[string, number]> =>
  fc.tuple(address, fc.integer({ min, max })).map(([text, length]) => [quote(`${text}/${length}`), length]);
export const networkAndLength = fc.oneof(withPrefix(ipv4, 0, 33), withPrefix(ipv6, 0, 129));
export const smallNetwork = fc
  .oneof(withPrefix(ipv4, 24, 32), withPrefix(ipv6, 120, 128))
  .map(([text]) => text);
export const network = mostly(
  networkAndLength.map(([text]) => text),
  fc.oneof(ipv4, ipv6, oneOf('', 'a/8', '10.0.0.256/8', '10.1/16', '10.0.0.0/255.255.0.0')).map(quote),
);

const year = mostly(between(1960, 2100), oneOf('0001', '9999'));
const [month, day] = [mostly(padded(1, 12), oneOf('00', '13')), padded(1, 31)];
const [hour, sixtieth] = [mostly(padded(0, 23), oneOf('25')), padded(0, 59)];
const time = inSequence(hour, oneOf(':'), sixtieth, oneOf(':'), sixtieth, oneOf('', '', '.5', '.1234567'));
const zone = oneOf('', 'Z', 'Z', '+02:00', '-05:30', '+0100', ' +00:00');
export const dateTime = mostly(
  fc.oneof(
    inSequence(year, oneOf('-'), month, oneOf('-'), day, optional(inSequence(oneOf('T', ' '), time, zone))),
    inSequence(year, month, day, oneOf('T'), hour, sixtieth, sixtieth, oneOf('Z')),
    inSequence(between(1, 12), oneOf('/'), day, oneOf('/'), year, oneOf(' '), time, oneOf('', ' AM', ' PM')),
  ),
  oneOf(
    '',
    'soon',
    '20200131',
    'Fri, 31 Jan 2020 10:00:00 GMT',
    'Friday, 31 January 2020 10:00',
    'May 5, 2021',
  ),
).map(quote);

const span = (unit: string): Source => optional(inSequence(between(0, 40), oneOf(unit)));
export const duration = mostly(
  inSequence(
    oneOf('P', 'P', '-P'),
    span('Y'),
    span('M'),
    span('D'),
    optional(inSequence(oneOf('T'), span('H'), span('M'), oneOf('', '5S', '0.25S'))),
  ),
  oneOf('', 'P1W', '1D', 'p1d', 'P1.5D', 'P9000Y'),
).map(quote);

const dateSpecifier = fc.tuple(oneOf(...Array.from('dfFghHKmMstyz')), fc.integer({ min: 1, max: 5 }));
export const dateFormat = fc
  .oneof(
    oneOf(...Array.from('dDfFgGmMoOrRstTuUyYx')),
    repeated(
      fc.oneof(
        dateSpecifier.map(([letter, count]) => letter.repeat(count)),
        oneOf('-', '/', ':', '.', ' ', 'T', 'Z', "'at'", '\\d', '"y"'),
      ),
      6,
    ),
  )
  .map(quote);
