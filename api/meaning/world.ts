// This folder turns a RadiusRelease into calls of pkg/. The controller and `flux radius diff` share it.
import type { Compiler } from '../../pkg/bicep/compiler.ts';
import type { Artifact } from '../../pkg/flux/sources.ts';
import type { KubeClient } from '../../pkg/kube/client.ts';
import type { RadiusApi } from '../../pkg/radius/api.ts';
import type { Limits } from '../../pkg/runtime/limits.ts';
import type { RadiusRelease, SourceName } from '../release.ts';
import type { Identity } from './identity.ts';

/** What a release is rendered and planned against. */
export interface World {
  identity: Identity;
  kube: KubeClient;
  radius: RadiusApi;
  compiler: Compiler;
  /** The controller's. Without them, the defaults hold. */
  limits?: Limits;
  releases(): Promise<RadiusRelease[]>;
}

export interface SourceArtifact extends SourceName {
  artifact: Artifact;
}
