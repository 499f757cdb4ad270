import { v5 as nameBasedUuid } from 'uuid';
import type { Arguments } from './arguments.ts';
import type { BuiltIns } from './built-in.ts';
import { joinTexts } from './strings.ts';

const GUID_NAMESPACE = '11fb06fb-712d-4ddd-98c7-e71bbd588830';
const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

const [C1, C2] = [0x239b961b, 0xab0e9789];

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** Azure's two-lane variant of MurmurHash3, which no library has. */
function murmur64(data: Buffer): bigint {
  const padded = Buffer.concat([data, Buffer.alloc(8)]);
  let [low, high] = [0, 0];
  for (let offset = 0; offset < data.length; offset += 8) {
    const isWholeBlock = offset + 8 <= data.length;
    low ^= Math.imul(rotate(Math.imul(padded.readInt32LE(offset), C1), 15), C2);
    if (isWholeBlock) low = (Math.imul(rotate(low, 19) + high, 5) + 0x561ccd1b) | 0;
    high ^= Math.imul(rotate(Math.imul(padded.readInt32LE(offset + 4), C2), 17), C1);
    if (isWholeBlock) high = (Math.imul(rotate(high, 13) + low, 5) + 0x0bcaa747) | 0;
  }
  low = (low ^ data.length) + (high ^ data.length);
  high = avalanche((high ^ data.length) + low);
  low = avalanche(low) + high;
  return (BigInt((high + low) >>> 0) << 32n) | BigInt(low >>> 0);
}

function seed(args: Arguments): Buffer {
  return Buffer.from(
    joinTexts(
      args.each((position) => args.string(position)),
      '-',
      args.budget,
    ),
  );
}

export const hashFunctions: BuiltIns = {
  uniqueString: {
    arity: [1, Infinity],
    run(args) {
      // Thirteen letters hold 65 bits, and the spare one comes last.
      const digits = (murmur64(seed(args)) << 1n).toString(32).padStart(13, '0');
      return Array.from(digits, (digit) => BASE32.charAt(parseInt(digit, 32))).join('');
    },
  },
  guid: {
    arity: [1, Infinity],
    run: (args) => nameBasedUuid(seed(args), GUID_NAMESPACE),
  },
};
