import { digString } from '../../base/json/json.ts';
import type { Place, SourceFile } from '../../base/source/tree.ts';
import { type Config, settingOffset } from './config.ts';
import { findReferenced } from './paths.ts';

/** The file that a config's `moduleAliasesMock` puts in the place of `br/<alias>:<path>:<tag>`, if it has that alias. */
export async function findMock(
  reference: string,
  config: Config | undefined,
): Promise<[Place, SourceFile] | undefined> {
  const [, alias = '', path = ''] = /^br\/([^:]+):([^:@]+)/.exec(reference) ?? [];
  const keys = ['moduleAliasesMock', 'br', alias, 'mapToFilePath'];
  const folder = digString(config?.settings, ...keys);
  if (config === undefined || folder === undefined || path === '') return undefined;
  return findReferenced(config, settingOffset(config, ...keys), `${folder || '.'}/${path}.bicep`);
}
