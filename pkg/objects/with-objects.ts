import { isObjectId } from '../kube/object-id.ts';
import type { Address, RadiusApi } from '../radius/api.ts';
import { registeredType } from '../radius/ids.ts';
import { TypeRegistry } from '../radius/resource-types/registry.ts';
import type { ObjectStore } from './object-store.ts';

/** A Radius that holds Kubernetes objects and whole resource types too, so that they are planned, applied and pruned like its resources. */
export function withObjects(radius: RadiusApi, objects: ObjectStore): RadiusApi {
  const types = new TypeRegistry(radius);
  const holder = ({ id }: Address): Pick<RadiusApi, 'get' | 'put' | 'delete'> =>
    isObjectId(id) ? objects : registeredType(id) ? types : radius;
  return {
    get: (address, ...rest) => holder(address).get(address, ...rest),
    put: (address, ...rest) => holder(address).put(address, ...rest),
    delete: (address, ...rest) => holder(address).delete(address, ...rest),
    invoke: (address, method, ...rest) =>
      isObjectId(address.id)
        ? Promise.reject(new Error(`a Kubernetes object has no method ${method}()`))
        : radius.invoke(address, method, ...rest),
    list: (...args) => radius.list(...args),
    listUpTo: (...args) => radius.listUpTo(...args),
    submit: (...args) => radius.submit(...args),
    items: (...args) => radius.items(...args),
    types: (...args) => radius.types(...args),
  };
}
