// `make e2e-argocd`: runs jest, with this program's arguments, against real Argo CD on a real node. See docs/testing.md.
import { runJestOnNode } from './harness/jest-on-node.ts';
import { startArgoCd } from './stack/node/argo-cd.ts';
import { startNodeStack } from './stack/node/start.ts';
import { FLUX } from './stack/stack.ts';
import { installArgoCd } from './stack/toolchain.ts';

process.exitCode = await runJestOnNode('real Argo CD', async (dir) => {
  const argoCd = await installArgoCd();
  process.env.ARGOCD_PROGRAM = argoCd.program;
  const stack = await startNodeStack({
    dir,
    except: [...FLUX, 's3', 'registry', 'alerts'],
    values: { eventsAddr: '' },
    log: console.log,
  });
  console.log('Installing Argo CD');
  await startArgoCd(dir, argoCd);
  return stack;
});
