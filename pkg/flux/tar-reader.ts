import tar from 'tar-stream';

/** Far more than a path and its extended attributes need. */
const MAX_HEADER_BYTES = 256 * 1024;
/** It is copied into every later entry. Git's holds one commit ID. */
const MAX_GLOBAL_HEADER_BYTES = 4096;

/** tar-stream has no option for this. The tests of `unpack` fail if these names change. */
interface Internals {
  _header: { type: string };
  _decodeLongHeader(bytes: Buffer): void;
}

/** Reads a tar stream, and vets each extended header before it is decoded. `onHeader` is told its size. */
export function tarReader(onHeader: (bytes: number) => void): tar.Extract {
  const extract = tar.extract();
  const internals = extract as unknown as Internals;
  const decode = internals._decodeLongHeader.bind(extract);
  internals._decodeLongHeader = (bytes) => {
    const { type } = internals._header;
    const most = type === 'pax-global-header' ? MAX_GLOBAL_HEADER_BYTES : MAX_HEADER_BYTES;
    if (bytes.length > most) throw new Error(`it has a header of more than ${most} bytes`);
    if (type.startsWith('pax')) checkRecords(bytes);
    onHeader(bytes.length);
    decode(bytes);
  };
  return extract;
}

/** With negative lengths the records overlap, and a small header decodes to gigabytes. */
function checkRecords(bytes: Buffer): void {
  const text = bytes.toString('latin1');
  const record = /([1-9]\d*) /y;
  while (record.lastIndex < text.length && text[record.lastIndex] !== '\0') {
    const start = record.lastIndex;
    const length = record.exec(text)?.[1];
    if (length === undefined) throw new Error('it has a damaged header');
    record.lastIndex = start + Number(length);
  }
}
