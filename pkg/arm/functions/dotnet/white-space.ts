/** .NET's white space differs from JavaScript's in the next-line character and the byte order mark. */
export const WHITE_SPACE = /\p{White_Space}/u;

export function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.test(text.charAt(start))) start++;
  while (start < end && WHITE_SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
