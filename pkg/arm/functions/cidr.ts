import ipaddr from 'ipaddr.js';
import type { BuiltIns } from './built-in.ts';
import { InputError, quote } from './input-error.ts';

interface Network {
  bits: 32 | 128;
  prefix: number;
  first: bigint;
  last: bigint;
}

function parseNetwork(text: string): Network {
  const [addressText = '', mask, ...rest] = text.trim().split(/ *\/ *| +/);
  if (rest.length > 0 || !ipaddr.isValid(addressText))
    throw new InputError(`${quote(text)} is not a network`);
  const bytes = ipaddr.parse(addressText).toByteArray();
  const bits = bytes.length === 4 ? 32 : 128;
  const address = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const prefix = mask === undefined ? impliedPrefix(bytes) : parsePrefix(mask);
  if (prefix === null || prefix > bits) throw new InputError(`${quote(text)} has no valid prefix length`);
  const hostMask = (1n << BigInt(bits - prefix)) - 1n;
  return { bits, prefix, first: address & ~hostMask, last: address | hostMask };
}

function parsePrefix(mask: string): number | null {
  if (/^\d+$/.test(mask)) return Number(mask);
  return ipaddr.isValid(mask) ? ipaddr.parse(mask).prefixLengthFromSubnetMask() : null;
}

/** An address without a length is in the network of its class. */
function impliedPrefix([first = 0, ...others]: number[]): number {
  if (others.length > 3) return 64;
  if (first < 128) return 8;
  return first < 192 ? 16 : 24;
}

function formatAddress(address: bigint, bits: number): string {
  const bytes = Array.from(Buffer.from(address.toString(16).padStart(bits / 4, '0'), 'hex'));
  if (bits === 32) return bytes.join('.');
  const ipv6 = new ipaddr.IPv6(bytes);
  if (!embedsIPv4(ipv6.parts)) return ipv6.toRFC5952String();
  const head = new ipaddr.IPv6([...ipv6.parts.slice(0, 6), 1, 1]).toRFC5952String().slice(0, -'1:1'.length);
  return head + bytes.slice(12).join('.');
}

/** The compatible, mapped, translated and ISATAP forms, whose last 32 bits .NET writes with dots. */
function embedsIPv4(parts: number[]): boolean {
  const marker = parts
    .slice(4, 6)
    .map((part) => part.toString(16))
    .join(':');
  if (marker === '0:5efe') return true;
  const startsWithZeros = parts.slice(0, 4).every((part) => part === 0);
  return startsWithZeros && parts[6] !== 0 && ['0:0', '0:ffff', 'ffff:0'].includes(marker);
}

export const cidrFunctions: BuiltIns = {
  parseCidr: {
    arity: [1, 1],
    run(args) {
      const { bits, prefix, first, last } = parseNetwork(args.string(0));
      const text = (address: bigint): string => formatAddress(address, bits);
      const identity = { network: text(first), netmask: text(BigInt.asUintN(bits, ~(last - first))) };
      if (bits === 128)
        return { ...identity, firstUsable: text(first), lastUsable: text(last), cidr: prefix };
      const [firstUsable, lastUsable] = prefix > 30 ? [first, first] : [first + 1n, last - 1n];
      return {
        ...identity,
        broadcast: text(last),
        firstUsable: text(firstUsable),
        lastUsable: text(lastUsable),
        cidr: prefix,
      };
    },
  },
  cidrSubnet: {
    arity: [3, 3],
    run(args) {
      const { bits, prefix, first, last } = parseNetwork(args.string(0));
      const [length, index] = [args.smallInteger(1), args.integer(2)];
      if (length < prefix || length > bits)
        throw new InputError(`the length must be from ${prefix} to ${bits}`);
      const start = first + (index << BigInt(bits - length));
      if (index < 0n || start > last) throw new InputError(`the network has no subnet number ${index}`);
      return `${formatAddress(start, bits)}/${length}`;
    },
  },
  cidrHost: {
    arity: [2, 2],
    run(args) {
      const { bits, first, last } = parseNetwork(args.string(0));
      const index = args.integer(1);
      // ARM checks only the upper end: a negative index leaves the network.
      if (index >= 0n && index >= last - first - 1n) throw new InputError(`the network has no host ${index}`);
      return formatAddress(BigInt.asUintN(bits, first + 1n + index), bits);
    },
  },
};
