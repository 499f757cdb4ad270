/** The folders of deploy/components. */
export const COMPONENTS = [
  'flux-logs',
  'grafana-dashboard',
  'network-policy',
  'openshift',
  'pod-monitor',
  'prometheus-rules',
] as const;

export type Component = (typeof COMPONENTS)[number];

export interface InstallOptions {
  image?: string;
  imagePullSecret?: string;
  componentsExtra?: Component[];
  fluxNamespace: string;
  clusterDomain: string;
  eventsAddr?: string;
  logLevel?: string;
  trustedNamespaces?: string[];
}
