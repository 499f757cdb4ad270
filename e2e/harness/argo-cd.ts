// Stands in for Argo CD in the fast tests: it calls the plugin and the Lua scripts as Argo CD does.
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import type { Stack } from '../stack/stack.ts';
import { type Finished, runProgram } from './program.ts';

export const COMPONENT = fileURLToPath(new URL('../../deploy/argocd', import.meta.url));

export interface PluginCall {
  /** A checkout of the repository. */
  repository: string;
  path: string;
  name: string;
  namespace: string;
  revision: string;
  parameters?: object[];
}

/** Runs the plugin's `generate` in a copy of the repository that has no `.git`, with no cluster. */
export async function generate(stack: Stack, call: PluginCall): Promise<Finished> {
  const plugin = parse(await readFile(join(COMPONENT, 'plugin.yaml'), 'utf8')) as {
    spec: { generate: { command: [string, ...string[]] } };
  };
  const [program, ...args] = plugin.spec.generate.command;
  const copy = await mkdtemp(join(stack.dir, 'plugin-'));
  try {
    await cp(call.repository, copy, { recursive: true, filter: (path) => !path.endsWith('/.git') });
    const env = {
      PATH: stack.env.PATH,
      KUBECONFIG: '/dev/null',
      ARGOCD_APP_NAME: call.name,
      ARGOCD_APP_NAMESPACE: call.namespace,
      ARGOCD_APP_REVISION: call.revision,
      ARGOCD_APP_SOURCE_PATH: call.path,
      ARGOCD_APP_PARAMETERS: JSON.stringify(call.parameters ?? null),
    };
    return await runProgram(program, args, { cwd: join(copy, call.path), env });
  } finally {
    await rm(copy, { recursive: true });
  }
}

/** A script sees the base and table libraries, and of `os` only the clock. Strings have no methods. */
const SANDBOX = String.raw`
local string, format = string, string.format
local function encode(value)
  if type(value) == "string" then
    return '"' .. string.gsub(value, '[%c"\\]', function(c) return format("\\u%04x", string.byte(c)) end) .. '"'
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts, isList = {}, #value > 0 or next(value) == nil
  for key, each in pairs(value) do
    parts[#parts + 1] = (isList and "" or encode(key) .. ":") .. encode(each)
  end
  return (isList and "[" or "{") .. table.concat(parts, ",") .. (isList and "]" or "}")
end
getmetatable("").__index = nil
for _, obj in ipairs(objects) do
  local globals = {
    obj = obj, table = table, pairs = pairs, ipairs = ipairs, next = next, type = type, tostring = tostring, tonumber = tonumber,
    error = error,
    require = function(name) return assert(name == "os") and { time = os.time, date = os.date } end,
  }
  print(encode(setfenv(assert(loadstring(script)), globals)()))
end
`;

/** What the script returns for each object, in gopher-lua, which is Argo CD's interpreter. */
export async function runLua<T>(stack: Stack, script: string, objects: unknown[]): Promise<T[]> {
  const folder = await mkdtemp(join(stack.dir, 'lua-'));
  try {
    const rows = objects.map(
      (object) => `objects[#objects + 1] = (function() return ${toLua(object)} end)()`,
    );
    const file = join(folder, 'run.lua');
    await writeFile(file, [`local script, objects = ${toLua(script)}, {}`, ...rows, SANDBOX].join('\n'));
    const { code, stdout } = await runProgram('glua', [file]);
    if (code !== 0) throw new Error(`the script failed: ${stdout}`);
    return stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line) as T);
  } finally {
    await rm(folder, { recursive: true });
  }
}

function toLua(value: unknown): string {
  if (value === null || value === undefined) return 'nil';
  if (typeof value === 'string')
    return `"${[...Buffer.from(value)].map((byte) => `\\${String(byte).padStart(3, '0')}`).join('')}"`;
  if (Array.isArray(value)) return `{${value.map(toLua).join(',')}}`;
  if (typeof value !== 'object') return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, each]) => `[${toLua(key)}]=${toLua(each)}`);
  return `{${fields.join(',')}}`;
}
