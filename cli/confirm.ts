import { createInterface } from 'node:readline';

/** Asks on stderr. An input that ends without an answer means no. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  process.stdin.destroy();
  if (answer.done || !process.stdin.isTTY) process.stderr.write('\n');
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}
