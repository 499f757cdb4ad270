import type { Document } from '../../bicep/scan/document.ts';
import { buildFailed, locate } from '../../bicep/text-file.ts';
import { checkPathSyntax } from '../../bicep/stage/paths.ts';
import { stalled } from '../../base/failure.ts';
import { explainAbsence, findFile } from '../../base/source/find.ts';
import {
  describePlace,
  folderOf,
  joinPath,
  type Place,
  resolvePath,
  type Source,
  type SourceFile,
} from '../../base/source/tree.ts';

export interface TemplateSource {
  source: Source;
  /** The folder name that a sibling checkout has. */
  alias: string;
  path: string;
}

/** Where the target of a parameter file's `using` is. With template sources, it can only be in one of them. */
export async function findTemplate(
  parameters: Document,
  using: { path: string; start: number },
  templateSources: TemplateSource[],
): Promise<Place> {
  const [found] = (await findInSources(parameters, using, templateSources)) ?? [];
  if (found) return found;

  const at = locate(parameters, using.start);
  const tried = distinct(candidateForms(parameters, using.path, templateSources).flat());
  if (tried.length === 0 && templateSources.length === 0) {
    throw stalled(
      'TemplateNotFound',
      `${at}: ${JSON.stringify(using.path)} leaves the source: add the repository that holds it to templateSources`,
    );
  }
  const where =
    tried.length === 0 ? `it leaves every template source` : `tried ${tried.map(describePlace).join(', ')}`;
  const remedy = await explainAbsence(tried);
  throw stalled(
    'TemplateNotFound',
    `${at}: the template ${JSON.stringify(using.path)} was not found (${where}): ${remedy}`,
  );
}

/** The file that a path in a parameter file names, by the first of its forms that finds one. */
export async function findInSources(
  parameters: Document,
  { path, start }: { path: string; start: number },
  templateSources: TemplateSource[],
): Promise<[Place, SourceFile] | undefined> {
  checkPathSyntax(parameters, start, path);
  for (const places of candidateForms(parameters, path, templateSources)) {
    const found = (await Promise.all(places.map(findFile))).filter((each) => each !== undefined);
    if (found.length === 1) return found[0];
    if (found.length > 1) {
      const matches = found.map(([match]) => describePlace(match)).join(' and ');
      throw stalled(
        'AmbiguousTemplate',
        `${locate(parameters, start)}: the template could be ${matches}: name its source, as in using '../<alias>/…'`,
      );
    }
  }
  return undefined;
}

/** A template from a registry is not in any source, so a parameter file may choose one only where it chooses freely. */
export function checkRegistryTemplate(
  parameters: Document,
  start: number,
  templateSources: TemplateSource[],
): void {
  if (templateSources.length === 0) return;
  throw buildFailed(
    parameters,
    start,
    'with templateSources, a template must come from one of them: name a file there',
  );
}

/** The places to try, in the order of their forms. */
function candidateForms(parameters: Place, written: string, templateSources: TemplateSource[]): Place[][] {
  const beside = joinPath(folderOf(parameters.path), written);
  const inEach = (pathIn: (templateSource: TemplateSource) => string | undefined): Place[] =>
    distinct(
      templateSources.flatMap((templateSource) => place(templateSource.source, pathIn(templateSource))),
    );

  if (templateSources.length === 0) return [place(parameters.source, resolvePath('', beside))];
  return [
    inEach(({ alias }) =>
      beside.startsWith(`../${alias}/`) ? beside.slice(`../${alias}/`.length) : undefined,
    ),
    inEach(({ path }) => (beside.startsWith('../') ? undefined : resolvePath(path, beside))),
    inEach(({ path }) => resolvePath(path, written)),
  ];
}

function place(source: Source, path: string | undefined): Place[] {
  return path === undefined ? [] : [{ source, path }];
}

function distinct(places: Place[]): Place[] {
  return places.filter(
    ({ source, path }, index) =>
      places.findIndex((other) => other.source === source && other.path === path) === index,
  );
}
