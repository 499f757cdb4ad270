import { withSettingsFrom } from '../../arm/resources/extension-config.ts';
import type { Template } from '../../arm/template.ts';
import { dig, isJsonObject } from '../../base/json/json.ts';
import type { Compiled } from '../../bicep/compiler.ts';
import { configParameter } from '../../bicep/scan/scan.ts';
import { buildFailed } from '../../bicep/text-file.ts';

/** The template, with a parameter for each `extensionConfig` of the parameter file or of its bases. */
export function withExtensionConfigs(template: Template, { files, output }: Compiled): Template {
  let result = template;
  for (const document of files.flatMap((file) => file.document ?? [])) {
    for (const { alias, start } of document.scan.extensionConfigs) {
      const parameter = configParameter(alias);
      const settings = dig(output, 'parameters', parameter, 'value');
      if (!Object.hasOwn(template.extensions ?? {}, alias)) {
        const remedy = template.imports?.[alias]
          ? 'turn on the experimental feature moduleExtensionConfigs in its config'
          : `declare one, as in extension kubernetes as ${alias}`;
        throw buildFailed(
          document,
          start,
          `the template has no extension "${alias}" that takes settings: ${remedy}`,
        );
      }
      if (!isJsonObject(settings))
        throw buildFailed(document, start, 'the settings must be an object: put them in { }');
      result = withSettingsFrom(result, alias, parameter, Object.keys(settings));
    }
  }
  return result;
}
