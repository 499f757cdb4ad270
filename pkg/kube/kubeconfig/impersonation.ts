import { digArray, digObject, digString, type JsonObject } from '../../base/json/json.ts';

/** The headers for the `as` settings of a kubeconfig's user, of which the library knows only the name. */
export function impersonationHeaders(user: JsonObject): Record<string, string[]> {
  const [name, uid] = [digString(user, 'as'), digString(user, 'as-uid')];
  const extras = Object.entries(digObject(user, 'as-user-extra'));
  const headers = [
    ['impersonate-uid', uid ? [uid] : []],
    ['impersonate-group', digArray(user, 'as-groups')],
    ...extras.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values]),
  ] as [string, string[]][];
  const present = headers.filter(([, values]) => values.length > 0);
  if (!name) {
    if (present.length === 0) return {};
    throw new Error('a group or a UID cannot be impersonated without a user: add --as');
  }
  // Node writes each character of a header as one byte, and the server reads UTF-8.
  const asBytes = (value: string): string => Buffer.from(value).toString('latin1');
  return {
    'impersonate-user': [asBytes(name)],
    ...Object.fromEntries(present.map(([header, values]) => [header, values.map(asBytes)])),
  };
}
