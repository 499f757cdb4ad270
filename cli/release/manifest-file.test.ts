import { expect, test } from '@jest/globals';
import { parseReleaseFile, parseSpecFields } from './manifest-file.ts';

const clean = `kind: RadiusRelease
metadata: { name: shop }
spec:
  prune: true
  parametersFrom:
    - { kind: Secret, name: db }
  parameters:
    big: 9223372036854775807
    since: 2024-01-02
    at: 12:30
    note: |
      Grüße aus
      Köln
`;
const spec = {
  prune: true,
  parametersFrom: [{ kind: 'Secret', name: 'db' }],
  parameters: { big: 2n ** 63n - 1n, since: '2024-01-02', at: '12:30', note: 'Grüße aus\nKöln\n' },
};
const read = (content) => parseReleaseFile('r.yaml', Buffer.from(content));

test.each([
  ['nothing unusual', clean],
  ['a byte order mark', `\ufeff${clean}`],
  ['UTF-16 and CRLF', Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['CR alone', clean.replaceAll('\n', '\r')],
  ['no final newline', clean.trimEnd()],
  ['comments and empty documents around it', `# shop\n---\n---\n${clean}---\n# end\n`],
  ['a boolean of YAML 1.1', clean.replace('true', 'yes')],
])('a manifest with %s gives the same release', (_name, content) => {
  expect(read(content)).toEqual({ metadata: { name: 'shop' }, spec });
});

test.each([
  ['# nothing\n', 'r.yaml:1:1: the file is empty'],
  [`${clean}---\n${clean}`, 'r.yaml must hold one RadiusRelease'],
  [clean.replace('  prune', '\tprune'), /^r.yaml:4:1: this is not valid YAML \(Tabs/],
  [
    clean.replace('  prune: true', '<<<<<<< HEAD\n=======\n>>>>>>> b'),
    'r.yaml:4:1: this is a merge conflict',
  ],
  [`${clean}sops:\n  mac: ENC[AES256_GCM,data:x]\n`, 'encrypted with SOPS'],
  ['version https://git-lfs.github.com/spec/v1\noid sha256:0\n', 'Git LFS pointer'],
  [Buffer.from(clean, 'latin1'), 'r.yaml:12:9: this character is not UTF-8'],
  [clean.replace('prune', 'prunes'), /^r.yaml:4:\d+: .* no field "prunes" here: did you mean "prune"\?/],
  [clean.replace('name: db', 'nmae: db'), /^r.yaml:6:\d+: .* no field "nmae" here: did you mean "name"\?/],
  [
    `${clean}retain: ['*']\n`,
    /^r.yaml:14:\d+: .* no field "retain" here: remove it, or correct its indentation/,
  ],
])('a faulty manifest names the cause (%#)', (content, expected) => {
  expect(() => read(content)).toThrow(expected);
});

test('the fields of a flag are checked alike', () => {
  expect(parseSpecFields('--spec', '{ env: { ANY: a } }')).toEqual({ env: { ANY: 'a' } });
  expect(() => parseSpecFields('--spec', '{ retian: [] }')).toThrow('did you mean "retain"?');
  expect(() => parseSpecFields('--spec', 'text')).toThrow('write it as a YAML mapping');
});
