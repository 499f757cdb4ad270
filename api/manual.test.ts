import { existsSync, globSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { CredentialSpec, CredentialStatus } from './credential.ts';
import { PolicySpec, PolicyStatus } from './policy.ts';
import { FAILURE_REASONS, Reason } from './reasons.ts';
import { ReleaseSpec } from './release-spec.ts';
import { ReleaseStatus } from './release-status.ts';

const manual = readFileSync(new URL('../docs/radiusrelease.md', import.meta.url), 'utf8');

test('the reference page names every field', () => {
  const names = [
    ...Object.keys(ReleaseSpec.properties).map((field) => `.spec.${field}`),
    ...Object.keys(ReleaseStatus.properties).map((field) => `.status.${field}`),
  ];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ['radiuscredential', CredentialSpec, CredentialStatus],
  ['policy', PolicySpec, PolicyStatus],
])('docs/%s.md names every field', (name, spec, status) => {
  const page = readFileSync(new URL(`../docs/${name}.md`, import.meta.url), 'utf8');
  const names = [
    ...Object.keys(spec.properties).map((field) => `.spec.${field}`),
    ...Object.keys(status.properties).map((field) => `.status.${field}`),
  ];
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test('the troubleshooting page has a row for every reason, and for no other', () => {
  const page = readFileSync(new URL('../docs/troubleshooting.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| `(\w+)`/gm)].map(([, reason]) => reason);
  expect(rows.sort()).toEqual([...Object.keys(FAILURE_REASONS), ...Object.values(Reason)].sort());
});

test('every path on the architecture page exists', () => {
  const page = readFileSync(new URL('../docs/architecture.md', import.meta.url), 'utf8');
  const paths = [...page.matchAll(/`(\w+\/[\w./-]*)`/g)].map(([, path]) => path);
  expect(paths.filter((path) => !existsSync(new URL(`../${path}`, import.meta.url)))).toEqual([]);
});

test('every test that the testing page names for a fault exists', () => {
  const page = readFileSync(new URL('../docs/testing.md', import.meta.url), 'utf8');
  const named = [...page.matchAll(/\| `([\w-]+)`: (.*?) *\|$/gm)];
  expect(named.length).toBeGreaterThan(20);
  for (const [, file, title] of named) {
    const tests = readFileSync(globSync(`${import.meta.dirname}/../e2e/tests/*/${file}.test.ts`)[0], 'utf8');
    expect([file, title, tests.includes(title.replace('\\', ''))]).toEqual([file, title, true]);
  }
});

test('every link within the manual leads to a file, and to a heading in it', () => {
  const root = new URL('..', import.meta.url);
  const headingsOf = (url) =>
    [...readFileSync(url, 'utf8').matchAll(/^#+ (.*)/gm)].map(
      ([, title]) =>
        `#${title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-')}`,
    );
  const links = globSync(['*.md', 'docs/*.md'], { cwd: root }).flatMap((path) => {
    const page = new URL(path, root);
    const targets = readFileSync(page, 'utf8').matchAll(/\]\((?!https:)([^)\s]+)\)/g);
    return [...targets].map(([, target]) => ({ path, target, url: new URL(target, page) }));
  });
  expect(links.length).toBeGreaterThan(100);
  const broken = links.filter(
    ({ url }) => !existsSync(url) || (url.hash && !headingsOf(url).includes(url.hash)),
  );
  expect(broken.map(({ path, target }) => `${path}: ${target}`)).toEqual([]);
});
