import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

/** Returns the body of a GET, and throws unless it has the expected status. */
export async function probe(url: string, options: https.RequestOptions = {}, status = 200): Promise<string> {
  const client = url.startsWith('https:') ? https : http;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    client
      .get(url, { agent: false, signal: AbortSignal.timeout(10_000), ...options }, resolve)
      .on('error', reject);
  });
  const body = await text(response);
  if (response.statusCode !== status) {
    throw new Error(`GET ${url} answered ${String(response.statusCode)}: ${body.slice(0, 500)}`);
  }
  return body;
}
