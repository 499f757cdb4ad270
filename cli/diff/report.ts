import type { RadiusRelease } from '../../api/release.ts';
import { SECRET_MASK } from '../../pkg/arm/value.ts';
import { canonicalJson, isJsonObject, type Json } from '../../pkg/base/json/json.ts';
import type { FieldChange } from '../../pkg/deploy/plan/compare/field-changes.ts';
import type { PlannedChange } from '../../pkg/deploy/preview/describe.ts';
import type { Preview } from '../../pkg/deploy/preview/preview.ts';
import { redact } from '../../pkg/secrets/redact.ts';
import type { Rendering } from '../../pkg/render/render.ts';
import { handOffsOf, strictly } from '../review/remarks.ts';
import type { VisibleValues } from '../review/values.ts';

/** What `diff` prints. Nothing in it is secret. */
export interface Diff extends Pick<Preview, 'changes' | 'unseen'> {
  namespace: string;
  name: string;
  /** What has to wait for something else. */
  held: string[];
  /** What the reader needs in order to judge the changes. */
  notes: string[];
  warnings: string[];
  errors: string[];
  /** The checkout changes a manifest that was not used, and a warning names it. */
  isPartial?: boolean;
}

export interface Findings {
  release: RadiusRelease;
  rendering: Pick<Rendering, 'files' | 'warnings'>;
  preview: Preview;
  values: Pick<VisibleValues, 'secrets' | 'lacksVariables'>;
  /** Those about the release's spec. */
  warnings?: string[];
  /** Those about manifests that were not used. */
  unapplied?: string[];
  /** The releases that a file may have moved to. */
  siblings: string[];
  /** The Secrets that could not be read. */
  unread: string[];
  /** What else could not be, and what was fetched. */
  notes: string[];
  /** Why policies would make the changes wait. */
  holds?: string[];
  strict?: boolean;
}

export function reportOf(findings: Findings): Diff {
  const { release, rendering, preview, values } = findings;
  const shown = (messages: string[]): string[] => [
    ...new Set(messages.map((each) => redact(each, values.secrets))),
  ];
  const ofFiles = [...rendering.files.flatMap(({ failure }) => failure ?? []), ...preview.fileFailures];
  const failures = [...ofFiles, ...preview.pruneFailures];
  const remarks = {
    handOffs: shown(handOffsOf(rendering)),
    warnings: shown([
      ...rendering.warnings,
      ...rendering.files.flatMap(({ warnings }) => warnings),
      ...(findings.warnings ?? []),
      ...(findings.unapplied ?? []),
    ]),
    errors: shown(failures.filter(({ kind }) => kind !== 'waiting').map(({ message }) => message)),
  };
  const { warnings, errors } = findings.strict ? strictly(remarks) : remarks;
  return {
    namespace: release.metadata.namespace,
    name: release.metadata.name,
    changes: preview.changes.map((change) => shownChange(change, findings)),
    held: shown([
      ...failures.filter(({ kind }) => kind === 'waiting').map(({ message }) => message),
      ...(findings.holds ?? []),
    ]),
    unseen: preview.unseen,
    notes: shown([
      ...(ofFiles.length > 0 ? ['nothing is deleted until every file deploys, so no delete is listed'] : []),
      ...notesOn(findings),
    ]),
    warnings,
    errors,
    ...(findings.unapplied?.[0] !== undefined && { isPartial: true }),
  };
}

function notesOn({ release: { spec }, preview, values, unread, notes: others }: Findings): string[] {
  const notes = [...preview.drift.map((drift) => `drift that is left as it is: ${drift}`), ...others];
  if (unread.length > 0)
    notes.push(
      `compared with Radius's records, because ${unread.length === 1 ? 'a Secret' : 'Secrets'} cannot be read (${unread.join(', ')}): changed secrets and drift in workloads may be missing`,
    );
  if (values.lacksVariables)
    notes.push('those Secrets are taken to set only the variables that are secure or have no default');
  if (preview.changes.length === 0) return notes;
  if (spec.suspend) notes.push('the release is suspended: nothing changes until it is resumed');
  if (spec.rollbackTo !== undefined)
    notes.push(
      `the release is held at version ${spec.rollbackTo}: nothing changes until rollbackTo is removed`,
    );
  if ((spec.approvePlan ?? 'auto') !== 'auto') notes.push('the changes will wait for approval');
  return notes;
}

/** A Secret's text may also stand where nothing marks it as secret, so it is looked for. */
function shownChange(change: PlannedChange, { values, siblings }: Findings): PlannedChange {
  const handOver = `handed over instead, if its file has moved to the release ${siblings.join(' or ')}`;
  return {
    ...change,
    causes: change.action === 'delete' && siblings.length > 0 ? [...change.causes, handOver] : change.causes,
    fields: change.fields.map((field) => shownField(field, values)),
    body: change.body && redactJson(change.body, values.secrets),
  };
}

function shownField(field: FieldChange, { secrets, lacksVariables }: Findings['values']): FieldChange {
  const [before, after] = [field.before, field.after].map((side) => side && redactJson(side, secrets));
  // The text that a Secret had before is known no more, so it cannot be looked for.
  const wasSecret = lacksVariables || canonicalJson(after ?? null) !== canonicalJson(field.after ?? null);
  return { ...field, before: wasSecret && before !== undefined ? SECRET_MASK : before, after };
}

function redactJson(value: Json, secrets: string[]): Json {
  if (typeof value === 'string') return redact(value, secrets);
  if (Array.isArray(value)) return value.map((item) => redactJson(item, secrets));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, redactJson(member, secrets)]));
}
