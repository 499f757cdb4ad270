import { namespaces } from '../node/namespaces.ts';
import { containerd, realKubelet, scheduler, services } from '../node/processes.ts';
import { contour } from './contour.ts';
import { controller } from './controller.ts';
import type { ProcessDefinition, ProcessName } from './definition.ts';
import { alerts, git, registry, s3 } from './fixtures.ts';
import {
  helmController,
  imageAutomationController,
  imageReflectorController,
  kustomizeController,
  notificationController,
  sourceController,
} from './flux.ts';
import { apiServer, controllerManager, etcd, kubelet } from './kubernetes.ts';
import { postgres } from './postgres.ts';
import { applicationsRp, dynamicRp, engine, ucpd, ucpdHttp } from './radius.ts';

export const processes: Record<ProcessName, ProcessDefinition> = {
  etcd,
  'kube-apiserver': apiServer,
  'kube-controller-manager': controllerManager,
  kubelet,
  'notification-controller': notificationController,
  'source-controller': sourceController,
  'kustomize-controller': kustomizeController,
  'helm-controller': helmController,
  'image-reflector-controller': imageReflectorController,
  'image-automation-controller': imageAutomationController,
  contour,
  postgres,
  'ucpd-http': ucpdHttp,
  ucpd,
  'applications-rp': applicationsRp,
  'dynamic-rp': dynamicRp,
  engine,
  git,
  registry,
  s3,
  alerts,
  controller,
  namespaces,
  containerd,
  'real-kubelet': realKubelet,
  'kube-scheduler': scheduler,
  services,
};

export const processNames = Object.keys(processes) as ProcessName[];

export const defaultProcessNames = processNames.filter((name) => !processes[name].isOptional);

/** With a real node, the kubelet needs no stand-in, and the controller is a pod. */
export const notWithRealNode: ProcessName[] = ['kubelet', 'controller'];

export const realNodeProcessNames: ProcessName[] = [
  ...defaultProcessNames.filter((name) => !notWithRealNode.includes(name)),
  'real-kubelet',
];
