import Type, { type Static } from 'typebox';
import { DURATION_PATTERN } from '../pkg/base/duration.ts';
import { SOURCE_KINDS, type SourceKind } from '../pkg/flux/sources.ts';
import { anyObject, duration, objectName, oneOf, optionalList, rules, stringMap, text } from './schema.ts';
import { immutable, targetFields, targetRules } from './target.ts';

const { Optional } = Type;

export const sourceFields = {
  kind: oneOf(Object.keys(SOURCE_KINDS) as SourceKind[], 'The kind of the source.'),
  name: objectName('The name of the source.'),
  namespace: Optional(objectName("The namespace of the source. Defaults to the release's.")),
};

const digest = Optional(
  Type.String({
    pattern: '^sha256:[0-9a-f]{64}$',
    maxLength: 71,
    description: 'For a ConfigMap: the release waits until its content has this digest.',
  }),
);

const digestRule = rules({
  "!has(self.digest) || self.kind == 'ConfigMap'": 'digest is only for a ConfigMap',
});

const SourceReference = Type.Object(
  { apiVersion: Optional(text('Accepted as in Flux, and not needed.')), ...sourceFields, digest },
  { description: 'The Flux source or the ConfigMap that holds the parameter files.', ...digestRule },
);

function sourcePath(description: string): Type.TString {
  return Type.String({
    maxLength: 1024,
    description,
    ...rules({ "!self.matches('(^|/)[.][.](/|$)')": "must stay inside the source, without '..'" }),
  });
}

const TemplateSource = Type.Object(
  {
    ...sourceFields,
    digest,
    path: Optional(sourcePath('The folder that templates are looked up from. Defaults to the root.')),
    alias: Optional(
      Type.String({
        maxLength: 253,
        pattern: '^[^/\\\\]+$',
        description: "The folder name in `using '../<alias>/…'`. Defaults to the name of the source.",
      }),
    ),
  },
  digestRule,
);

const dataFields = {
  kind: oneOf(['Secret', 'ConfigMap'], 'The kind of the object.'),
  name: objectName("The name of the object, in the release's namespace."),
  optional: Optional(Type.Boolean({ description: 'Whether the release goes on without it.' })),
};

const DataReference = Type.Object(dataFields);

const ParametersReference = Type.Object(
  {
    ...dataFields,
    key: Optional(text('The one key to read. Defaults to every key.', 253)),
    parameter: Optional(text('The parameter that the key sets. Defaults to the name of the key.', 255)),
  },
  rules({ '!has(self.parameter) || has(self.key)': 'parameter needs a key' }),
);

const DependencyReference = Type.Object(
  {
    apiVersion: Optional(
      Type.String({
        maxLength: 317,
        pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][-a-z0-9]*$',
        description: 'Needed for any kind but RadiusRelease and RadiusCredential.',
      }),
    ),
    kind: Optional(
      Type.String({
        maxLength: 63,
        pattern: '^[A-Za-z][-A-Za-z0-9]*$',
        description: 'Defaults to RadiusRelease.',
      }),
    ),
    name: objectName('Its name.'),
    namespace: Optional(objectName("Its namespace. Defaults to this release's.")),
    readyExpr: Optional(
      Type.String({
        maxLength: 4096,
        description: 'A CEL expression over dep and self that takes the place of the usual check.',
      }),
    ),
  },
  rules({
    "has(self.apiVersion) || !has(self.kind) || self.kind in ['RadiusRelease', 'RadiusCredential']":
      'give the apiVersion of this kind',
    "has(self.kind) || !has(self.apiVersion) || self.apiVersion.startsWith('radius.contrib.fluxcd.io/')":
      'give the kind for this apiVersion',
  }),
);

const DriftDetection = Type.Object(
  {
    mode: Optional(
      oneOf(['enabled', 'warn', 'disabled'], 'Whether drift is repaired, the default, or only reported.'),
    ),
    ignore: optionalList(
      Type.Object({
        paths: Type.Array(Type.String({ pattern: '^(/.*)?$', maxLength: 1024 }), {
          maxItems: 100,
          description: 'JSON pointers.',
        }),
        target: Optional(
          Type.Object(
            {
              kind: Optional(text('A kind of workload, or a Radius type. It may be a glob.')),
              name: Optional(text('A name. It may be a glob.')),
              namespace: Optional(text('A namespace, or a Radius group. It may be a glob.')),
            },
            { description: 'What the paths apply to. Defaults to everything.' },
          ),
        ),
      }),
      'Fields that others may change.',
      100,
    ),
  },
  { description: 'What happens when resources or their workloads are changed by other means.' },
);

export const ReleaseSpec = Type.Object(
  {
    sourceRef: SourceReference,
    path: Optional(
      sourcePath(
        'A folder, searched recursively, one parameter file or one .bicep file. Defaults to the root.',
      ),
    ),
    include: optionalList(
      text('A glob.'),
      'Globs under path that choose parameter files. Defaults to all.',
      100,
    ),
    exclude: optionalList(text('A glob.'), 'Globs under path of parameter files to leave out.', 100),
    templateSources: optionalList(
      TemplateSource,
      'The only sources that templates, their modules and their config may come from. Defaults to sourceRef.',
      32,
    ),
    resourceTypes: optionalList(
      sourcePath('The path of a manifest, in a template source or else in sourceRef.'),
      'Manifests of Radius resource types, which are registered before the templates that use them.',
      100,
    ),
    group: Optional(
      Type.String({
        maxLength: 253,
        pattern: '^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$',
        description:
          "The Radius resource group, created if absent. Defaults to the release's name. Immutable.",
      }),
    ),
    environment: Optional(text("The name or ID of the environment for a template's environment parameter.")),
    application: Optional(
      text("The name or ID of the application for a template's application parameter, created if absent."),
    ),
    parameters: Optional(
      anyObject('Values for every template that declares them. They override all others.'),
    ),
    parametersFrom: optionalList(
      ParametersReference,
      'Secrets and ConfigMaps with values that override the parameter files. A later one wins.',
      100,
    ),
    env: Optional(stringMap('What readEnvironmentVariable sees. It overrides envFrom.')),
    envFrom: optionalList(
      DataReference,
      'Secrets and ConfigMaps whose keys readEnvironmentVariable sees.',
      100,
    ),
    registrySecretRef: Optional(
      Type.Object(
        {
          name: objectName(
            "The name of a Secret of type kubernetes.io/dockerconfigjson, in the release's namespace.",
          ),
        },
        { description: 'Credentials for the private registries that hold Bicep modules and extensions.' },
      ),
    ),
    interval: duration('How often the release is checked against Radius.'),
    retryInterval: Optional(
      duration('How long to wait after a failure. Defaults to a growing delay from 750ms.'),
    ),
    timeout: Optional(duration('How long one reconcile may take. Defaults to 15m.')),
    healthyFor: Optional(
      Type.String({
        pattern: DURATION_PATTERN,
        maxLength: 32,
        description:
          'How long all must stay healthy before Ready, the prune, the outputs and the history. Defaults to 0s.',
      }),
    ),
    healthCheckExprs: optionalList(
      Type.Object({
        apiVersion: text('The API group and version of the objects. Any version of the group matches.'),
        kind: text('Their kind.'),
        inProgress: Optional(text('A CEL expression that holds while an object is not ready yet.', 4096)),
        failed: Optional(text('A CEL expression that holds when it has failed.', 4096)),
        current: text('A CEL expression that holds when it is healthy.', 4096),
      }),
      'How to judge the declared Kubernetes objects of a kind, in place of kstatus.',
      100,
    ),
    force: Optional(
      Type.Boolean({
        description:
          'Whether a Kubernetes object whose immutable field has changed is deleted and made again, unless it is retained.',
      }),
    ),
    commonMetadata: Optional(
      Type.Object(
        {
          labels: Optional(stringMap('Labels to add.')),
          annotations: Optional(stringMap('Annotations to add.')),
        },
        {
          description:
            'Is added to the declared Kubernetes objects and the outputs, and wins over their own.',
        },
      ),
    ),
    suspend: Optional(Type.Boolean({ description: 'Stops reconciling, apart from a run in progress.' })),
    dependsOn: optionalList(
      DependencyReference,
      'Releases, credentials and other objects that must be ready before this one is reconciled.',
      100,
    ),
    prune: Type.Boolean({ description: 'Whether resources that leave the sources are deleted.' }),
    retain: optionalList(text('A glob.'), 'Globs of type/name for resources that are never deleted.', 100),
    deletionPolicy: Optional(
      oneOf(
        ['MirrorPrune', 'Delete', 'Orphan'],
        'What happens to the resources when the release is deleted. The default, MirrorPrune, follows prune.',
      ),
    ),
    driftDetection: Optional(DriftDetection),
    remediation: Optional(
      Type.Object(
        {
          retries: Optional(
            Type.Integer({
              minimum: 0,
              description: 'How often a failed rollout is tried again. Defaults to 0.',
            }),
          ),
          rollback: Optional(
            Type.Boolean({ description: 'Whether the last good version is then deployed again.' }),
          ),
        },
        { description: 'When to give up on a failed rollout. Without it, the release retries for ever.' },
      ),
    ),
    rollbackTo: Optional(
      Type.Integer({ minimum: 1, description: 'Holds the release at this version of its history.' }),
    ),
    approvePlan: Optional(
      Type.String({
        pattern: '^(auto|manual|plan-[0-9a-f]+)$',
        maxLength: 64,
        description:
          "With manual, a change waits until this field, or the annotation that flux radius approve sets, has the pending plan's ID. Defaults to auto.",
      }),
    ),
    writeOutputsTo: Optional(
      Type.Object(
        {
          configMapName: Optional(objectName('A ConfigMap for the outputs that are not secure.')),
          secretName: Optional(objectName('A Secret for all the outputs.')),
        },
        {
          description: "Where the templates' outputs go, in the release's namespace.",
          ...rules({ 'has(self.configMapName) || has(self.secretName)': 'name a ConfigMap or a Secret' }),
        },
      ),
    ),
    engine: Optional(
      oneOf(
        ['Auto', 'Direct', 'Radius'],
        "What deploys the files. The default, Auto, hands to Radius's engine only those that Direct cannot run.",
      ),
    ),
    ...targetFields,
    takeOwnership: Optional(
      Type.Boolean({
        description: 'Whether to overwrite resources that were made by hand or by another cluster.',
      }),
    ),
  },
  {
    description: 'What to deploy, and how.',
    ...rules({ ...immutable('group', 'create another release for another group'), ...targetRules }),
  },
);

export type ReleaseSpec = Static<typeof ReleaseSpec>;
export type SourceReference = Static<typeof SourceReference>;
export type DataReference = Static<typeof DataReference>;
