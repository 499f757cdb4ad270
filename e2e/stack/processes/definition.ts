import type { Command } from '../daemon.ts';
import type { PortName } from '../ports.ts';
import { probe } from '../probe.ts';
import type { StackState } from '../state.ts';

export type ProcessName =
  | 'etcd'
  | 'kube-apiserver'
  | 'kube-controller-manager'
  | 'kubelet'
  | 'notification-controller'
  | 'source-controller'
  | 'kustomize-controller'
  | 'helm-controller'
  | 'image-reflector-controller'
  | 'image-automation-controller'
  | 'contour'
  | 'postgres'
  | 'ucpd-http'
  | 'ucpd'
  | 'applications-rp'
  | 'dynamic-rp'
  | 'engine'
  | 'git'
  | 'registry'
  | 's3'
  | 'alerts'
  | 'controller'
  | 'namespaces'
  | 'containerd'
  | 'real-kubelet'
  | 'kube-scheduler'
  | 'services';

export type ReadinessStep = (state: StackState) => Promise<unknown>;

export interface ProcessDefinition {
  /** Started only when it is named. */
  isOptional?: boolean;
  /** Started first, and ready before this one starts. */
  needs?: ProcessName[];
  /** Likewise, but only those that are being started anyway. */
  after?: ProcessName[];
  /** Puts in place what the process reads, and says how to run it. */
  prepare: (state: StackState) => Command | Promise<Command>;
  /** Run in order once the process runs. Each is repeated until it stops throwing. */
  ready: ReadinessStep[];
  /** Removes what `prepare` made outside the stack's folder. */
  cleanUp?: (state: StackState) => void;
}

export function answers(port: PortName, path: string, status = 200): ReadinessStep {
  return (state) => probe(state.url(port, path), {}, status);
}
