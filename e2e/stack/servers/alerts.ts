// A webhook sink: GET returns the bodies that were posted, oldest first. Usage: alerts.ts <port>
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const received: unknown[] = [];

function jsonOrText(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}

createServer((request, response) => {
  if (request.method === 'GET') {
    response.setHeader('content-type', 'application/json').end(JSON.stringify(received));
    return;
  }
  text(request).then(
    (body) => {
      received.push(jsonOrText(body));
      response.end();
    },
    () => response.destroy(),
  );
}).listen(Number(process.argv[2]), '127.0.0.1');
