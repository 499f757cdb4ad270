// With the feature `moduleExtensionConfigs`, an extension's settings may come from the template's caller.
import { mapMembers } from '../../base/json/exact.ts';
import { dig, type JsonObject } from '../../base/json/json.ts';
import type { EnclosingScope } from '../enclosing-scope.ts';
import { UnsupportedError } from '../expression/errors.ts';
import { quoted } from '../expression/lexer.ts';
import type { Template } from '../template.ts';
import { isValueObject, membersOf, Unknown, type Value } from '../value.ts';

/** What `extensions(alias)` gives: the template's own settings, under those of its caller. */
export function describeExtension(scope: EnclosingScope, alias: string): Value {
  const all = scope.invocation.extensionConfigs?.();
  const given = all instanceof Unknown ? all : membersOf(all)?.[alias];
  if (given instanceof Unknown) return given;
  const settings = membersOf(given) ?? {};
  if (Object.values(settings).some((setting) => isValueObject(setting) && setting.value === undefined))
    throw new UnsupportedError('a Key Vault reference');
  const defaults = mapMembers(scope.template.extensions?.[alias]?.config ?? {}, (setting, key) =>
    Object.hasOwn(settings, key)
      ? null
      : { value: scope.evaluate(dig(setting, 'defaultValue') ?? null, `extension ${alias}`) },
  );
  return { config: { ...defaults, ...settings } };
}

/** An expression for one setting of an extension, which is null where nobody gives it. */
export function settingExpression(alias: string, key: string): string {
  return `[tryGet(extensions(${quoted(alias)}).config, ${quoted(key)}, 'value')]`;
}

/** A copy of a template in which these settings of an extension come from a new parameter, an object. */
export function withSettingsFrom(
  template: Template,
  alias: string,
  parameter: string,
  keys: string[],
): Template {
  const extension = template.extensions?.[alias];
  const config: JsonObject = { ...extension?.config };
  for (const key of keys)
    config[key] = { defaultValue: `[parameters(${quoted(parameter)})[${quoted(key)}]]` };
  return {
    ...template,
    parameters: { ...template.parameters, [parameter]: { type: 'object' } },
    extensions: { ...template.extensions, [alias]: { ...extension, config } },
  };
}
