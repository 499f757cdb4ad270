import type { Template, TypeDefinition } from '../../arm/template.ts';
import { typeParts } from '../../arm/types.ts';
import { hasSecret, hasUnknown, reveal } from '../../arm/value.ts';
import type { Diagnostic } from '../../bicep/diagnostics.ts';
import { stringLiteral } from '../../bicep/text.ts';
import { Failure, stalled } from '../../base/failure.ts';
import type { Json } from '../../base/json/json.ts';
import type { Argument, Arguments } from './bind.ts';
import type { CompiledFile, CompileOptions } from '../compile/compile-file.ts';
import { moduleCaller } from '../compile/module-caller.ts';
import { secureParameters } from './secure-parameters.ts';

/** Where Bicep notes that a type comes from a resource's, of which the compiled template keeps only the outline. */
const DERIVED_TYPE = '__bicep_resource_derived_type!';
const MAX_ERRORS = 10;

/**
 * Has Bicep check values against their declared types, by passing them to the template as to a module.
 * Only Bicep knows a type such as `resourceInput<>`, and warns of a misspelt property. It throws
 * Bicep's errors, and returns its warnings.
 */
export async function checkValues(
  file: CompiledFile,
  bound: Arguments,
  options: CompileOptions,
): Promise<string[]> {
  const { template, call } = file;
  const values = [...bound].filter(
    ([name, { value }]) => !hasUnknown(value) && needsBicep(template, template.parameters?.[name]),
  );
  const [first] = values;
  if (first === undefined) return [];

  let diagnostics: Diagnostic[];
  try {
    const expressions = values.map(([name, { value }]): [string, string] => [name, toBicep(reveal(value))]);
    const document = await moduleCaller(call, expressions, options.compiler);
    diagnostics = await options.compiler.diagnose({ ...options, document }, options.signal);
  } catch (error) {
    // A value from a loaded file can be far larger than Bicep can read as code.
    if (!(error instanceof Failure && error.reason === 'LimitExceeded')) throw error;
    return [
      `${first[1].origin()}: the values are too large for Bicep to check their properties: look for misspelt ones yourself`,
    ];
  }

  const secure = secureParameters(template);
  const told = { Error: [] as string[], Warning: [] as string[], Info: [] as string[] };
  for (const {
    file: { document },
    offset,
    level,
    code,
    message,
  } of diagnostics) {
    // What is said of any other line is about the call, such as the parameters that it leaves out.
    const line = document?.text.slice(0, offset).split('\n').length ?? 0;
    const [name, argument]: [string, Argument] | [] = values[line - 2] ?? [];
    if (name === undefined || argument === undefined) continue;
    const said =
      secure.has(name) || hasSecret(argument.value)
        ? "it does not fit its type, and Bicep's message may quote a secret"
        : message;
    told[level].push(`${argument.origin()}: the value of "${name}": ${code}: ${said}`);
  }
  if (told.Error.length > 0) throw stalled('InvalidParameters', told.Error.slice(0, MAX_ERRORS).join('\n'));
  return [...new Set(told.Warning)];
}

/** The evaluator checks any other type in full, which saves a compile. */
function needsBicep(template: Template, type: TypeDefinition | undefined): boolean {
  return (
    type !== undefined &&
    typeParts(template, type).some((part) => 'properties' in part || DERIVED_TYPE in part)
  );
}

/** On one line. */
function toBicep(json: Json): string {
  if (typeof json === 'string') return stringLiteral(json);
  if (Array.isArray(json)) return `[${json.map(toBicep).join(', ')}]`;
  if (typeof json === 'object' && json !== null) {
    const members = Object.entries(json).map(([key, member]) => `${stringLiteral(key)}: ${toBicep(member)}`);
    return `{${members.join(', ')}}`;
  }
  // Bicep has no literal for a fraction.
  return typeof json === 'number' && !Number.isSafeInteger(json) ? 'any(0)' : String(json);
}
