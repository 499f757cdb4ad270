// A stand-in for Radius's API, because a property test needs thousands of deployments in seconds.
import type { JsonObject } from '../../pkg/base/json/json.ts';
import type { LiveResource, RadiusApi, ResourceType } from '../../pkg/radius/api.ts';
import { RadiusError } from '../../pkg/radius/errors.ts';
import { foldedType, foldId } from '../../pkg/radius/ids.ts';
import type { Faults } from './faults.ts';

export const THING = { type: 'Test.Core/things', apiVersion: 'v1' };

export class MemoryRadius {
  /** By folded ID. */
  readonly resources = new Map<string, LiveResource>();
  readonly writes: { method: 'PUT' | 'DELETE'; id: string }[] = [];
  #versions = 0;

  store(id: string, body: JsonObject): void {
    this.resources.set(foldId(id), { record: { ...body, id }, etag: String(this.#versions++) });
  }

  /** As one reconcile sees it. */
  through(faults: Faults): RadiusApi {
    const write = (method: 'PUT' | 'DELETE', id: string, expected: LiveResource | undefined): void => {
      if (this.resources.get(foldId(id))?.etag !== expected?.etag)
        throw new RadiusError(412, 'PreconditionFailed');
      this.writes.push({ method, id });
    };
    const list = ({ type }: ResourceType): Promise<JsonObject[]> =>
      faults.call(() =>
        [...this.resources]
          .filter(([id]) => foldedType(id) === type.toLowerCase())
          .map(([, { record }]) => record),
      );
    return {
      get: ({ id }) => faults.call(() => this.resources.get(foldId(id))),
      put: ({ id }, body, expected) =>
        faults.call(() => {
          write('PUT', id, expected);
          this.store(id, body);
          return undefined;
        }),
      delete: ({ id }, expected) =>
        faults.call(() => {
          write('DELETE', id, expected);
          this.resources.delete(foldId(id));
        }),
      invoke: () => Promise.reject(new RadiusError(404, 'things have no methods')),
      submit: () => Promise.reject(new RadiusError(400, 'there is no engine')),
      items: () => Promise.resolve([]),
      list,
      listUpTo: (_most, type) => list(type),
      types: () => faults.call(() => [THING]),
    };
  }
}
