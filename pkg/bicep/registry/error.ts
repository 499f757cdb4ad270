/** Its message goes on from the address, and never quotes what a server sent. */
export class RegistryError extends Error {
  readonly problem: 'outage' | 'denied' | 'missing';

  constructor(problem: RegistryError['problem'], message: string) {
    super(message);
    this.problem = problem;
  }
}

export function outage(cause: string, remedy = 'check that its registry answers'): RegistryError {
  return new RegistryError('outage', `cannot be reached (${cause}): ${remedy}`);
}
