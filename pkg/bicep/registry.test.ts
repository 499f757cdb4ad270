import { expect, test } from '@jest/globals';
import { failureOf } from '../runtime/testing/failure-of.ts';
import { extender, radiusTemplate } from './testing/templates.ts';
import { openTestCompiler } from './testing/test-compiler.ts';

test.concurrent("the archive serves when Radius's registry cannot be reached, with a warning", async () => {
  await using bicep = await openTestCompiler();
  const config = {
    'bicepconfig.json': '{"extensions": {"radius": "br:biceptypes.azurecr.io/radius:latest"}}',
  };
  for (const name of ['a', 'b']) {
    const { output, warnings } = await bicep.compile({
      'main.bicep': radiusTemplate(extender(name)),
      ...config,
    });
    expect(output.resources[name].import).toBe('Radius');
    expect(warnings).toEqual([expect.stringMatching(/^bicepconfig.json:1:27: br:\S+ cannot be reached/)]);
  }
});

test.concurrent("a module's registry that cannot be reached does not stall", async () => {
  await using bicep = await openTestCompiler();
  const files = { 'main.bicep': "module m 'br:mcr.microsoft.com/bicep/m:1' = { name: 'm' }" };
  expect(await failureOf(bicep.compile(files))).toMatchObject({
    kind: 'failed',
    reason: 'RegistryUnavailable',
    message: expect.stringMatching(/^main.bicep:1:10: br:\S+ cannot be reached/),
  });
});
