// A stand-in for Radius's deployment engine. Like that, it forgets everything when it restarts.
// Usage: main.ts <port> <Radius's URL>
//   GET /requests        the deployments that it was sent, oldest first
//   POST /pause/<group>  makes that group's deployments stop for good at their first cloud resource
import { createServer, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { plainTransport } from '../../../../pkg/http/transport.ts';
import { type Json, type JsonObject, parseJson, stringifyJson } from '../../../../pkg/base/json/json.ts';
import { KubeClient } from '../../../../pkg/kube/client.ts';
import { KubeConnection } from '../../../../pkg/kube/connection.ts';
import { RadiusClient } from '../../../../pkg/radius/client/client.ts';
import { foldId } from '../../../../pkg/radius/ids.ts';
import { errorMessage } from '../../../../pkg/base/thrown.ts';
import { isRecipe, runRecipe } from './recipe.ts';
import { type DeploymentRecord, Run } from './run.ts';

interface Answer {
  status: number;
  body: Json;
  headers?: Record<string, string>;
}

const [port, radiusUrl = ''] = process.argv.slice(2);
const radius = new RadiusClient({ transport: plainTransport(radiusUrl), pathPrefix: '' });
const kube = new KubeClient(new KubeConnection(), 'deployment-engine');
const requests: JsonObject[] = [];
const deployments = new Map<string, DeploymentRecord>();
const pausedGroups = new Set<string>();

const ROUTE = /^(.*\/resourcegroups\/([^/]+)\/providers\/Microsoft\.Resources\/deployments\/[^/]+)(\/.*)?$/i;

async function answer(request: IncomingMessage): Promise<Answer> {
  const { pathname, search, href } = new URL(request.url ?? '', `http://${request.headers.host ?? ''}`);
  if (pathname === '/requests') return { status: 200, body: requests };
  if (request.method === 'POST' && pathname.startsWith('/pause/')) {
    pausedGroups.add(pathname.slice('/pause/'.length));
    return { status: 200, body: {} };
  }

  const [, id, group = '', rest] = ROUTE.exec(pathname) ?? [];
  if (id !== undefined && request.method === 'PUT') {
    const body = parseJson(await text(request)) as JsonObject;
    requests.push({ group, path: pathname + search, body });
    if (isRecipe(id)) {
      // It answers with the result, since Radius would ask for that only every five seconds.
      const outputs = await runRecipe(group, body, kube);
      deployments.set(foldId(id), { state: 'Succeeded', operations: [] });
      return { status: 200, body: { id, properties: { provisioningState: 'Succeeded', outputs } } };
    }
    new Run({ id, group, body, radius, deployments, isPaused: pausedGroups.has(group) }).start();
    const operation = href.replace(/\?|$/, '/operationStatuses/1$&');
    const headers = { 'azure-asyncoperation': operation, location: operation, 'retry-after': '1' };
    return { status: 201, body: { id, properties: { provisioningState: 'Accepted' } }, headers };
  }

  const deployment = deployments.get(foldId(id ?? ''));
  if (id === undefined || deployment === undefined) return refusal(404, 'DeploymentNotFound', pathname);
  const { operations, state, ...result } = deployment;
  if (rest === '/operations') return { status: 200, body: { value: operations } };
  if (rest !== undefined) return { status: 200, body: { status: state, error: result.error ?? null } };
  return { status: 200, body: { id, properties: { provisioningState: state, ...result } } };
}

function refusal(status: number, code: string, message: string): Answer {
  return { status, body: { error: { code, message } } };
}

createServer((request, response) => {
  void answer(request)
    .catch((error: unknown) => refusal(400, 'InvalidTemplate', errorMessage(error)))
    .then(({ status, body, headers }) => {
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(stringifyJson(body));
    });
}).listen(Number(port), '127.0.0.1');
