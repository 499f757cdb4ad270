// The application `shop` where containers run. Its images come from e2e/toolchain/images/web.Dockerfile.
import { application, container } from './bicep.ts';
import type { Scenario } from './scenario.ts';

/** `settings` are more properties of the container `web`, in Bicep and on one line. */
export function webFiles(tag: string, settings = '', ...resources: string[]): Record<string, string> {
  const properties = [`'example.test/${tag}'`, 'ports: { http: { containerPort: 3000 } }', settings];
  return {
    'app.bicep': application('shop', container('web', properties.filter(Boolean).join(', ')), ...resources),
    'app.bicepparam': "using './app.bicep'\n",
  };
}

/** A setting for `webFiles`. The server answers at `/`, and at the name of any file that is put in /www. */
export function probeAt(path: string): string {
  return `readinessProbe: { kind: 'httpGet', containerPort: 3000, path: '${path}', initialDelaySeconds: 1, periodSeconds: 1 }`;
}

/** A setting for `webFiles`, which runs a script in place of the server. */
export function running(script: string): string {
  return `command: ['sh', '-c', '${script}']`;
}

/** What a ready pod behind the Service answers over HTTP: the name and tag of its image. */
export function answerOf(s: Scenario): Promise<string> {
  return s.kubectl('shop', 'get', '--raw', `/api/v1/namespaces/${s.name}-shop/services/web:3000/proxy/`);
}
