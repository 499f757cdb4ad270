// An Application's `plugin.parameters` are the flags of `bundle`, by the same names.
import type { Command, Option } from 'commander';
import { errorMessage } from '../../pkg/base/thrown.ts';

interface PluginParameter {
  name?: string;
  string?: string;
  array?: string[];
  map?: Record<string, string>;
}

/** Sets the command's options from the JSON that Argo CD puts in `ARGOCD_APP_PARAMETERS`. */
export function applyPluginParameters(command: Command, json: string | undefined): void {
  const options = command.options.filter(({ negate }) => !negate);
  for (const parameter of readParameters(json)) {
    const option = options.find((each) => each.name() === parameter.name);
    try {
      if (option === undefined)
        throw new Error(`it is unknown: use ${options.map((each) => each.name()).join(', ')}`);
      const key = option.attributeName();
      for (const text of valuesOf(parameter, option))
        command.setOptionValue(key, readValue(option, text, command.getOptionValue(key)));
    } catch (error) {
      const message = `the plugin parameter ${JSON.stringify(parameter.name)}: ${errorMessage(error)}`;
      throw new Error(message, { cause: error });
    }
  }
}

function readParameters(json: string | undefined): PluginParameter[] {
  try {
    // An Application with no parameters gives `null`.
    const parameters: unknown = JSON.parse(json || 'null') ?? [];
    if (!Array.isArray(parameters)) throw new Error('it is no list');
    return parameters as PluginParameter[];
  } catch (error) {
    throw new Error(`ARGOCD_APP_PARAMETERS cannot be read: ${errorMessage(error)}`, { cause: error });
  }
}

function valuesOf({ string, array, map }: PluginParameter, option: Option): string[] {
  const values = [
    // Argo CD's form sends a field that was left blank.
    ...(string ? [string] : []),
    ...(array ?? []),
    ...Object.entries(map ?? {}).map(([name, value]) => `${name}=${value}`),
  ];
  const isRepeatable = option.parseArg !== undefined && option.argChoices === undefined;
  if (values.length > 1 && !isRepeatable) throw new Error('it takes one value: write it as a string');
  return values;
}

function readValue(option: Option, text: string, earlier: unknown): unknown {
  if (option.required) return option.parseArg ? option.parseArg(text, earlier) : text;
  if (text !== 'true' && text !== 'false') throw new Error("write 'true' or 'false'");
  return text === 'true';
}
