// Stands in for what Radius does behind its API: it runs containers and recipes.
import { dig, digArray, digObject, digString, type JsonObject } from '../../../pkg/base/json/json.ts';
import type { Deployments } from './deployments.ts';
import { hostOf, TYPES } from './repository.ts';

/** What a successful deployment leaves behind. */
export interface Provisioned {
  status: JsonObject;
  /** The key of a container's Deployment. */
  workload?: string;
  /** The path of the recipe that has made a cache. */
  recipe?: string;
}

interface Request extends Provisioned {
  id: string;
  properties: JsonObject;
}

type End = (error: string | undefined, made?: Provisioned) => void;

const SLOW_RECIPE_MS = 4000;

export class Provisioner {
  /** How long Radius waits for the pods of a container. */
  readinessMs = 600_000;
  readonly #deployments: Deployments;
  readonly #propertiesOf: (id: string) => JsonObject | undefined;

  constructor(deployments: Deployments, propertiesOf: (id: string) => JsonObject | undefined) {
    this.#deployments = deployments;
    this.#propertiesOf = propertiesOf;
  }

  /** Of a resource that Radius only stores. */
  statusOf({ id, properties }: Request): JsonObject {
    const namespace = id.includes(TYPES.application) ? this.#namespaceOf(id, properties) : undefined;
    return namespace === undefined ? {} : { compute: { kind: 'kubernetes', namespace } };
  }

  deploy(request: Request, end: End): void {
    if (request.id.includes(TYPES.container)) this.#runContainer(request, end);
    else this.#runRecipe(request, end);
  }

  /** Returns the error, if it fails. A container that never succeeded leaves its Deployment, as in Radius 0.60. */
  destroy({ id, properties, workload }: Request): string | undefined {
    if (id.includes(TYPES.cache) && this.#recipeOf(properties) === undefined)
      return 'RecipeNotFoundFailure: could not find recipe "default"';
    if (workload !== undefined) this.#deployments.delete(workload);
    return undefined;
  }

  #runRecipe({ id, properties }: Request, end: End): void {
    const recipe = this.#recipeOf(properties);
    const size = digString(properties, 'recipe', 'parameters', 'size');
    const finish = (): void => {
      if (recipe === undefined) end('RecipeNotFoundFailure: could not find recipe "default"');
      // Terraform's errors quote the values that it was given.
      else if (size === 'failing') end(`RecipeDeploymentFailed: invalid input ${JSON.stringify(properties)}`);
      else end(undefined, { recipe, status: { host: hostOf(nameOf(id)), recipe: { templatePath: recipe } } });
    };
    setTimeout(finish, size === 'slow' ? SLOW_RECIPE_MS : 40);
  }

  #runContainer({ id, properties }: Request, end: End): void {
    const application = digString(properties, 'application') ?? '';
    const namespace = this.#namespaceOf(application, this.#propertiesOf(application));
    const sources = Object.values(digObject(properties, 'connections')).map((each) =>
      digString(each, 'source'),
    );
    const missing =
      namespace === undefined ? application : sources.find((each) => !this.#propertiesOf(each ?? ''));
    if (missing !== undefined) return end(`the resource ${missing} was not found`);

    const key = `${namespace ?? ''}/${nameOf(id)}`;
    const before = this.#deployments.get(key);
    const image = digString(properties, 'container', 'image') ?? '';
    const replicas = Number(dig(digArray(properties, 'extensions')[0], 'replicas'));
    const conflict = this.#deployments.apply(key, { image, replicas });
    if (conflict) return end(conflict);
    // Radius judges the write that mends a container by the old pods.
    if (before?.pods === 'crashing') return end('Container state is Waiting, Reason: CrashLoopBackOff');

    const output = `/planes/kubernetes/local/namespaces/${namespace ?? ''}/providers/apps/Deployment/${nameOf(id)}`;
    const finish = (error?: string): void => {
      clearTimeout(deadline);
      stopListening();
      end(error, error ? undefined : { workload: key, status: { outputResources: [{ id: output }] } });
    };
    const look = (): void => {
      const pods = this.#deployments.get(key)?.pods;
      if (pods === 'ready') finish();
      if (pods === 'crashing') finish('Container state is Waiting, Reason: CrashLoopBackOff');
    };
    const deadline = setTimeout(() => finish(`deployment timed out, name: ${nameOf(id)}`), this.readinessMs);
    const stopListening = this.#deployments.onChange(look);
    look();
  }

  #recipeOf(properties: JsonObject): string | undefined {
    const environment = this.#propertiesOf(digString(properties, 'environment') ?? '');
    return digString(environment, 'recipes', TYPES.cache, 'default', 'templatePath');
  }

  #namespaceOf(application: string, properties: JsonObject | undefined): string | undefined {
    const environment = this.#propertiesOf(digString(properties, 'environment') ?? '');
    const namespace = digString(environment, 'compute', 'namespace');
    return namespace && `${namespace}-${nameOf(application)}`;
  }
}

function nameOf(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}
