// Radius's PostgreSQL store pages by time of creation: the next page has the rows that are strictly newer than the last.
// That would skip a row made in the same microsecond, so each page here starts one microsecond earlier.
import { digArray, digString, isJsonObject, type JsonObject } from '../../base/json/json.ts';

/** The most that Radius allows. Its other stores answer with everything at once. */
const PAGE_SIZE = 20;
const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?Z$/;

/** Every item of a collection, once. `readPage` is told whether it reads the first page. */
export async function allPages(
  collection: string,
  readPage: (path: string, isFirst: boolean) => Promise<JsonObject>,
): Promise<JsonObject[]> {
  const items = new Map<string | JsonObject, JsonObject>();
  let path = `${collection}&top=${PAGE_SIZE}`;
  for (let isFirst = true; ; isFirst = false) {
    const page = await readPage(path, isFirst);
    for (const item of digArray(page, 'value').filter(isJsonObject))
      items.set(digString(item, 'id') ?? item, item);
    const link = digString(page, 'nextLink');
    if (!link) return [...items.values()];
    // The link names an inner host and lacks our prefix, so only its query is of use.
    const next = path.replace(/\?.*/, () => overlapping(new URL(link, 'http://radius')).search);
    if (next === path) {
      throw new Error(
        `Radius cannot list ${collection.replace(/\?.*/, '')} to its end, since ${PAGE_SIZE} records have the same time of creation: give them different values of created_at in its database`,
      );
    }
    path = next;
  }
}

/** A link whose token is no time, such as the engine's, stays as it is. */
function overlapping(link: URL): URL {
  const token = Buffer.from(link.searchParams.get('skipToken') ?? '', 'base64').toString();
  const [, seconds, fraction = ''] = TIME.exec(token) ?? [];
  if (seconds === undefined) return link;
  const micros = Number(fraction.padEnd(6, '0'));
  const earlier =
    micros > 0
      ? `${seconds}.${String(micros - 1).padStart(6, '0')}Z`
      : new Date(Date.parse(`${seconds}Z`) - 1).toISOString().replace('Z', '999Z');
  link.searchParams.set('skipToken', btoa(earlier));
  return link;
}
