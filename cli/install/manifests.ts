import { CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../api/names.ts';
import { DEPLOYMENT } from '../../pkg/kube/objects.ts';
import { log } from '../output.ts';
import { releaseImage } from './embedded.ts';
import { type Manifest, objectsOf } from './kustomization.ts';
import { COMPONENTS, type InstallOptions } from './options.ts';

interface ControllerDeployment extends Manifest {
  spec: {
    template: {
      spec: { imagePullSecrets?: { name: string }[]; containers: [{ image: string; args: string[] }] };
    };
  };
}

interface Binding extends Manifest {
  subjects?: { namespace?: string }[];
}

interface NetworkPolicy extends Manifest {
  spec: { ingress: [{ from: [{ namespaceSelector: { matchLabels: Record<string, string> } }] }] };
}

/** The base and the chosen components, for a controller in `namespace`, in the order of applying. */
export function buildManifests(namespace: string, options: InstallOptions): Manifest[] {
  const components = COMPONENTS.filter((name) => options.componentsExtra?.includes(name));
  const manifests = ['base', ...components.map((name) => `components/${name}`)].flatMap(objectsOf);
  for (const manifest of manifests) {
    if (manifest.kind === 'NetworkPolicy') admit(manifest as NetworkPolicy, namespace, options.fluxNamespace);
    else moveTo(manifest, namespace);
    if (manifest.kind === DEPLOYMENT.kind) configure(manifest as ControllerDeployment, namespace, options);
  }
  if (namespace !== options.fluxNamespace && !components.includes('network-policy')) {
    log.warning(
      `Flux's default NetworkPolicies keep artifacts and alerts from ${namespace}: if yours has them, add --components-extra network-policy`,
    );
  }
  return manifests;
}

function moveTo({ metadata, subjects = [] }: Binding, namespace: string): void {
  for (const holder of [metadata, ...subjects]) holder.namespace &&= namespace;
}

/** The policy stays with Flux's pods. */
function admit(policy: NetworkPolicy, namespace: string, fluxNamespace: string): void {
  policy.metadata.namespace = fluxNamespace;
  policy.spec.ingress[0].from[0].namespaceSelector.matchLabels['kubernetes.io/metadata.name'] = namespace;
}

function configure(
  { metadata, spec }: ControllerDeployment,
  namespace: string,
  options: InstallOptions,
): void {
  const image = options.image ?? releaseImage;
  if (image === undefined) {
    throw new Error(
      `this build of flux-radius names no image of ${CONTROLLER_NAME}: build one as docs/install.md says, and pass --image`,
    );
  }
  const pod = spec.template.spec;
  const [container] = pod.containers;
  container.image = image;
  const { fluxNamespace, clusterDomain } = options;
  const eventsAddr =
    options.eventsAddr ?? `http://notification-controller.${fluxNamespace}.svc.${clusterDomain}./`;
  container.args = withFlag(container.args, '--events-addr', eventsAddr);
  container.args = withFlag(container.args, '--log-level', options.logLevel);
  // With Flux elsewhere, the controller's default would trust whoever creates a namespace called flux-system.
  const trusted =
    options.trustedNamespaces ??
    (fluxNamespace === DEFAULT_NAMESPACE ? undefined : [...new Set([fluxNamespace, namespace])]);
  if (trusted) container.args.push(`--trusted-namespaces=${trusted.join(',')}`);
  if (options.imagePullSecret) pod.imagePullSecrets = [{ name: options.imagePullSecret }];
  if (options.componentsExtra?.includes('flux-logs')) {
    metadata.labels = { ...metadata.labels, 'app.kubernetes.io/part-of': 'flux' };
  }
}

/** An empty value removes the flag. */
function withFlag(args: string[], flag: string, value: string | undefined): string[] {
  return args.flatMap((arg) => {
    if (value === undefined || !arg.startsWith(`${flag}=`)) return [arg];
    return value === '' ? [] : [`${flag}=${value}`];
  });
}
