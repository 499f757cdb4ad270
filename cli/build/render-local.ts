import { isValueObject, mask } from '../../pkg/arm/value.ts';
import { createScratch } from '../../pkg/base/scratch.ts';
import type { Place } from '../../pkg/base/source/tree.ts';
import { shownBody } from '../../pkg/deploy/plan/compare/record-changes.ts';
import { resourceId } from '../../pkg/radius/ids.ts';
import { foresee, type ResourcePreview } from '../../pkg/render/preview.ts';
import { render, type Rendering } from '../../pkg/render/render.ts';
import { survey } from '../init/adopt/survey.ts';
import { interruptible } from '../interruption.ts';
import { openLocalCompiler } from '../review/compiler.ts';
import { readPolicyFiles } from '../review/policies.ts';
import { handOffsOf, type Remarks } from '../review/remarks.ts';
import { type BuildOptions, requestOf } from './request.ts';
import { type Concealer, concealerFor } from './sensitive.ts';
import { validate } from './validate.ts';

export interface Built extends Remarks {
  resources: ResourcePreview[];
  notes: string[];
}

/** Renders files on disk with the controller's own code. */
export async function renderLocal(path: string | undefined, options: BuildOptions): Promise<Built> {
  const policies = await readPolicyFiles(options.policy);
  using interruption = interruptible();
  await using scratch = await createScratch('flux-radius');
  await using compiler = await openLocalCompiler(options, scratch.path);
  const workspace = { compiler, scratch: scratch.path, signal: interruption.signal };
  const { request, release, notes } = await requestOf(path, options, workspace);
  const rendering = await render(request);

  const { files } = rendering;
  const errors = [...new Set(files.flatMap(({ failure }) => failure?.message ?? []))];
  const warnings = [...new Set([...rendering.warnings, ...files.flatMap((file) => file.warnings)])];
  if (files.length === 0) warnings.push(...(await suggestTemplates(request)));
  if (
    files.some(({ failure }) => failure?.reason === 'TemplateNotFound') &&
    request.templateSources.length > 0
  )
    notes.push(
      `paths start at ${request.source.describe('') || './'}, taken as the root of the source. If that is another folder, give it as the path, with --release`,
    );
  const conceal = concealerFor(rendering, request.resourceTypes);
  const judged = await validate(rendering, policies, release, conceal);
  errors.push(...judged.errors);
  return {
    resources: errors.length > 0 ? [] : await shownResources(rendering, request.group, conceal),
    handOffs: handOffsOf(rendering),
    notes: [...notes, ...judged.notes],
    warnings: [...warnings, ...judged.warnings],
    errors,
  };
}

async function shownResources(
  rendering: Rendering,
  group: string,
  conceal: Concealer,
): Promise<ResourcePreview[]> {
  const shown: ResourcePreview[] = [];
  for (const { id, type, value } of foresee(rendering)) {
    // The type decides what is masked, and a resource whose name is not known yet has no ID to tell that.
    const ofType = resourceId({ group, type, name: 'any' });
    shown.push({
      id,
      type,
      body: isValueObject(value) ? shownBody(ofType, await conceal(type, value)) : mask(value),
    });
  }
  return shown;
}

async function suggestTemplates(place: Place): Promise<string[]> {
  if (!(await place.source.tree.hasFolder(place.path))) return [];
  const { entries } = await survey({ source: place.source, path: place.path });
  const paths = entries
    .filter(({ parameterFiles }) => parameterFiles.length === 0)
    .map(({ document }) => place.source.describe(document.path));
  return paths.length > 0 && paths.length === entries.length
    ? [
        `to deploy ${paths.join(', ')}, run flux radius init, which writes the parameter files; build also takes a template`,
      ]
    : [];
}
