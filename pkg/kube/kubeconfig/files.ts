// Finds and merges kubeconfig files as kubectl does. The library lets the last file win, and kubectl the first.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { parse, YAMLError } from 'yaml';
import {
  digArray,
  digObject,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
} from '../../base/json/json.ts';
import { decodeFile } from '../../base/text.ts';
import { errorCode } from '../../base/thrown.ts';

/** The entries of each kind, by name. */
export interface Kubeconfig extends Record<(typeof ENTRY_KINDS)[number], Map<string, JsonObject>> {
  currentContext: string | undefined;
}

const ENTRY_KINDS = ['cluster', 'user', 'context'] as const;
const PATH_SETTINGS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

/** Reads the given file, else those of $KUBECONFIG, else ~/.kube/config. Only a given one has to exist. */
export function readKubeconfig(given: string | undefined): Kubeconfig {
  const listed = process.env.KUBECONFIG;
  const usual = listed ? listed.split(delimiter).filter(Boolean) : [join(homedir(), '.kube', 'config')];
  const merged: Kubeconfig = {
    currentContext: undefined,
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };
  for (const file of given ? [given] : usual) {
    const content = readFile(file, Boolean(given));
    merged.currentContext ||= digString(content, 'current-context');
    for (const kind of ENTRY_KINDS) {
      const names = new Set<string>();
      for (const entry of digArray(content, `${kind}s`)) {
        const name = digString(entry, 'name') ?? '';
        if (names.has(name))
          throw new Error(
            `the kubeconfig ${file} has two ${kind}s named ${JSON.stringify(name)}: remove one`,
          );
        names.add(name);
        if (!merged[kind].has(name)) merged[kind].set(name, anchored(digObject(entry, kind), dirname(file)));
      }
    }
  }
  return merged;
}

/** No error quotes the file, which holds credentials. */
function readFile(file: string, mustExist: boolean): Json {
  let content: Json;
  try {
    content = parse(decodeFile(readFileSync(file)), {
      logLevel: 'error',
      merge: true,
      uniqueKeys: false,
    }) as Json;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' && !mustExist) return null;
    const problem =
      error instanceof YAMLError
        ? `is not YAML at line ${error.linePos?.[0].line ?? 1}: correct it`
        : `cannot be read (${errorCode(error) ?? 'it is malformed'}): check the file and its path`;
    // eslint-disable-next-line preserve-caught-error -- The parser's error quotes the line.
    throw new Error(`the kubeconfig ${file} ${problem}`);
  }
  if (content === null || isJsonObject(content)) return content;
  throw new Error(`the file ${file} is not a kubeconfig: name one that has clusters and contexts`);
}

/** A relative path is relative to the file that has it. A command without a folder is looked up on PATH. */
function anchored(entry: JsonObject, folder: string): JsonObject {
  const result = { ...entry };
  for (const setting of PATH_SETTINGS) {
    const path = digString(entry, setting);
    if (path) result[setting] = resolve(folder, path);
  }
  const command = digString(entry, 'exec', 'command');
  if (command && basename(command) !== command)
    result.exec = { ...digObject(entry, 'exec'), command: resolve(folder, command) };
  return result;
}
