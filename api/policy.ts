import Type, { type Static } from 'typebox';
import type { KubeObject } from '../pkg/kube/objects.ts';
import { ReleaseStatus } from './release-status.ts';
import { duration, oneOf, optionalList, rules, stringMap, text } from './schema.ts';

const { Optional } = Type;

/** An empty list could be read as all or as none, so it is refused. */
function globs(description: string): Type.TOptional<Type.TArray<Type.TString>> {
  return Optional(Type.Array(text('A glob.', 256), { description, minItems: 1, maxItems: 100 }));
}

const match = globs('Globs of type/name, as in retain. Defaults to every resource.');

const NamespaceSelector = Type.Object(
  {
    matchLabels: Optional(stringMap('Labels that the namespace must have.')),
    matchExpressions: optionalList(
      Type.Object(
        {
          key: text('The name of a label.', 317),
          operator: oneOf(['In', 'NotIn', 'Exists', 'DoesNotExist'], 'How it is compared.'),
          values: optionalList(Type.String({ maxLength: 63 }), 'For In and NotIn.', 100),
        },
        rules({
          "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)":
            'give values for In and NotIn, and for no other operator',
        }),
      ),
      'Requirements that must all hold.',
      100,
    ),
  },
  { description: "Chooses releases by their namespace's labels. Defaults to all." },
);

const Validation = Type.Object({
  match,
  expression: text('CEL over resource, oldResource and release. It must be true.', 8192),
  message: Optional(text('What to tell whoever breaks the rule. Defaults to the expression.')),
  action: Optional(
    oneOf(['Deny', 'Warn'], 'Whether a violation stops its file, the default, or only warns.'),
  ),
});

const ApprovalRule = Type.Object({
  actions: Type.Array(oneOf(['Create', 'Update', 'Delete'], 'An action.'), {
    minItems: 1,
    maxItems: 3,
    description: 'The actions that wait for an approval.',
  }),
  match,
});

const Freeze = Type.Object(
  {
    schedule: Optional(text('When it begins, as a cron line of five fields.', 256)),
    duration: Optional(duration('How long it lasts after each beginning.')),
    timeZone: Optional(text('The IANA time zone of the schedule. Defaults to UTC.', 64)),
    from: Optional(Type.String({ format: 'date-time', description: 'When it begins.' })),
    to: Optional(Type.String({ format: 'date-time', description: 'When it ends.' })),
  },
  rules({
    'has(self.schedule) ? has(self.duration) && !has(self.from) && !has(self.to) : has(self.from) && has(self.to) && !has(self.duration) && !has(self.timeZone)':
      'give either schedule and duration, with an optional timeZone, or from and to',
    '!has(self.from) || !has(self.to) || self.from < self.to': 'from must be before to',
  }),
);

export const PolicySpec = Type.Object(
  {
    groups: globs("Globs of the releases' Radius groups. Defaults to all."),
    namespaceSelector: Optional(NamespaceSelector),
    validations: optionalList(Validation, 'Rules for each resource, checked before it is written.', 100),
    retain: optionalList(text('A glob.'), 'Globs of type/name for resources that are never deleted.', 100),
    requireApproval: optionalList(ApprovalRule, 'Changes that wait for an approval.', 100),
    freezes: optionalList(Freeze, 'Times at which new changes wait.', 100),
  },
  { description: 'Which releases it selects, and what holds for them.' },
);

const { observedGeneration, conditions } = ReleaseStatus.properties;

export const PolicyStatus = Type.Object(
  {
    observedGeneration,
    conditions,
    selectedReleases: Optional(Type.Integer({ description: 'How many releases it selects.' })),
    violatingReleases: Optional(Type.Integer({ description: 'How many releases break one of its rules.' })),
  },
  { description: 'What the controller last found.', default: { observedGeneration: -1 } },
);

export type PolicySpec = Static<typeof PolicySpec>;
export type PolicyStatus = Static<typeof PolicyStatus>;
export type Freeze = Static<typeof Freeze>;
export type PolicyAction = Static<typeof ApprovalRule>['actions'][number];

export interface RadiusPolicy extends KubeObject {
  spec: PolicySpec;
  status?: PolicyStatus;
}
