// Tar entries written byte by byte, since a library would refuse or mend the bad ones.
import { gzipSync } from 'node:zlib';

const BLOCK = 512;

/** `type` is tar's flag: 0 a file, 1 and 2 links, 5 a folder, x and g extended headers, L a long name. */
export function tarHeader(name: string, size: number, type = '0'): Buffer {
  const block = Buffer.alloc(BLOCK);
  block.write(name, 0, 100);
  block.write(size.toString(8).padStart(11, '0'), 124);
  block.write(`${' '.repeat(8)}${type}`, 148);
  block.write('ustar\u000000', 257);
  const sum = block.reduce((total, byte) => total + byte, 0);
  block.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
  return block;
}

export function tarEntry(name: string, content: string | Buffer = '', type = '0'): Buffer {
  const bytes = Buffer.from(content);
  const longName = Buffer.byteLength(name) > 100 ? [tarEntry('name', name, 'L')] : [];
  const padding = Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK);
  return Buffer.concat([...longName, tarHeader(name, bytes.length, type), bytes, padding]);
}

/** The extended header of the entry that follows, or with the type `g`, of all that do. */
export function paxEntry(attributes: Record<string, string>, type = 'x'): Buffer {
  const records = Object.entries(attributes).map(([key, value]) => {
    const rest = Buffer.byteLength(` ${key}=${value}\n`);
    return `${rest + String(rest + String(rest).length).length} ${key}=${value}\n`;
  });
  return tarEntry('pax', records.join(''), type);
}

/** Gzip streams may follow each other, so this inflates to any size without ever being built. */
export function repeatedGzip(bytes: Buffer, times: number): Buffer {
  return Buffer.concat(Array<Buffer>(times).fill(gzipSync(bytes)));
}
