import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test.each(['ci', 'release'])("the workflow %s runs the image's Node", (name) => {
  const [, version] = /^ARG NODE_IMAGE=node:([\d.]+)/m.exec(read('Dockerfile'));
  expect(read(`.github/workflows/${name}.yaml`).match(/node-version.*/g)).toEqual([
    `node-version: ${version}`,
  ]);
});
