import { createSocket } from 'node:dgram';

const HEADER_BYTES = 12;
const TYPE_A = 1;
/** Both say that this is an authoritative answer, from a server that recurses. */
const [FOUND, NO_SUCH_NAME] = [0x8580, 0x8583];
/** The question's name, type A, class IN, five seconds to live, and four bytes of data to follow. */
const RECORD_START = [0xc0, HEADER_BYTES, 0, 1, 0, 1, 0, 0, 0, 5, 0, 4];

/** Answers questions for IPv4 addresses (RFC 1035), and passes none on. */
export function serveNames(address: string, lookUp: (name: string) => string[] | undefined): void {
  const socket = createSocket('udp4', (query, sender) => {
    const labels: string[] = [];
    let at = HEADER_BYTES;
    for (let length = query[at]; length; length = query[at]) {
      labels.push(query.toString('latin1', at + 1, at + 1 + length));
      at += 1 + length;
    }
    // The name ends with a zero, and its type and class follow.
    const end = at + 5;
    if (end > query.length) return;

    const found = lookUp(labels.join('.').toLowerCase());
    const addresses = query.readUInt16BE(at + 1) === TYPE_A ? (found ?? []) : [];
    const header = Buffer.alloc(HEADER_BYTES);
    const fields = [query.readUInt16BE(0), found ? FOUND : NO_SUCH_NAME, 1, addresses.length];
    fields.forEach((value, index) => header.writeUInt16BE(value, 2 * index));
    const records = addresses.map((each) => Buffer.from([...RECORD_START, ...each.split('.').map(Number)]));
    socket.send([header, query.subarray(HEADER_BYTES, end), ...records], sender.port, sender.address);
  });
  socket.bind(53, address);
}
