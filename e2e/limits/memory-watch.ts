import { controllerChildren, controllerPid, statusOf } from '../harness/controller-process.ts';
import type { Stack } from '../stack/stack.ts';

const SAMPLE_MS = 200;

export interface MemoryWatch extends Disposable {
  /** In MiB. It throws if the controller has died. */
  peaks(): { controller: number; withBicep: number };
}

export function watchController(stack: Stack): MemoryWatch {
  const pid = controllerPid(stack);
  let withBicep = 0;
  const timer = setInterval(() => {
    // Without the pages of program files, which the kernel drops before it kills a container.
    const sizes = [pid, ...controllerChildren(stack)].map((each) => statusOf(each, 'RssAnon') || 0);
    withBicep = Math.max(withBicep, Math.round(sizes.reduce((sum, each) => sum + each) / 1024));
  }, SAMPLE_MS);
  return {
    peaks() {
      const controller = Math.round(statusOf(pid, 'VmHWM') / 1024);
      if (Number.isNaN(controller)) throw new Error('the controller has died');
      return { controller, withBicep };
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
