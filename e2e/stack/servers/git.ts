// Serves the bare repositories in a folder, for fetch and push. Usage: git.ts <port> <folder>
import { spawn } from 'node:child_process';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

const [port, root] = process.argv.slice(2);

/** Runs `git http-backend` as a CGI program. */
async function runBackend(request: IncomingMessage): Promise<Buffer> {
  const url = new URL(request.url ?? '/', 'http://localhost');
  const body = await buffer(request);
  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
      // Git accepts a push only from a named user.
      REMOTE_USER: 'local',
      REQUEST_METHOD: request.method,
      PATH_INFO: decodeURIComponent(url.pathname),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  backend.on('error', console.error);
  // The backend answers a bad request without reading it.
  backend.stdin.on('error', () => undefined).end(body);
  return buffer(backend.stdout);
}

function sendCgiOutput(output: Buffer, response: ServerResponse): void {
  const headersEnd = output.indexOf('\r\n\r\n');
  if (headersEnd < 0) throw new Error('git http-backend gave no answer');
  for (const [, name = '', value = ''] of output
    .toString('utf8', 0, headersEnd)
    .matchAll(/^(.+?): (.*)$/gm)) {
    if (name === 'Status') response.statusCode = parseInt(value);
    else response.setHeader(name, value);
  }
  response.end(output.subarray(headersEnd + 4));
}

createServer((request, response) => {
  runBackend(request)
    .then((output) => sendCgiOutput(output, response))
    .catch((error: unknown) => {
      console.error(error);
      response.writeHead(500).end();
    });
}).listen(Number(port), '127.0.0.1');
