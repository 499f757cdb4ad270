import type { RadiusRelease } from '../../api/release.ts';
import { digObject, digString, type JsonObject } from '../../pkg/base/json/json.ts';
import { nameOf, readyOf } from './model/declared.ts';
import { RELEASES } from './stand-ins/api-server.ts';
import type { Commit, Declaration } from './stand-ins/repository.ts';
import type { Happening, World } from './world.ts';

/** What has happened, for a person to read. */
export class Transcript {
  /** The requests of releases that Radius has accepted, such as `PUT web:2` and `DELETE db`. */
  readonly writes: { release: string; text: string }[] = [];
  readonly #lines: string[] = [];
  readonly #start = Date.now();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    world.listen((happening) => {
      const text = this.#describe(happening);
      if (text !== undefined) this.note(`    ${text}`);
    });
  }

  note(text: string): void {
    this.#lines.push(`${((Date.now() - this.#start) / 1000).toFixed(3).padStart(8)}  ${text}`);
  }

  noteCommit({ revision, tree }: Commit): void {
    const files = Object.entries(tree).map(
      ([path, { resources, isBroken }]) =>
        `${path}${isBroken ? ' (broken)' : ''} [${resources.map(summarise).join(', ')}]`,
    );
    this.note(`commit ${revision}: ${files.join(' ')}`);
  }

  toString(): string {
    return this.#lines.join('\n');
  }

  #describe(happening: Happening): string | undefined {
    switch (happening.kind) {
      case 'fault':
        return `${happening.call.release}: ${happening.call.method} ${happening.call.path.split('/').slice(-2).join('/')}: ${happening.fault}`;
      case 'accepted': {
        const { method, id, writer, properties } = happening;
        if (writer === undefined) return undefined;
        const version = versionIn(properties);
        const text = `${method} ${nameOf(id)}${version === undefined ? '' : `:${version}`}`;
        this.writes.push({ release: writer, text });
        return `${writer}: ${text}`;
      }
      case 'ended':
        return (
          happening.error &&
          `Radius: ${happening.method} ${nameOf(happening.id)} fails: ${happening.error.slice(0, 80)}`
        );
      case 'workload': {
        const { image, replicas = 0, pods } = this.#world.deployments.get(happening.key) ?? {};
        return `Deployment ${nameOf(happening.key)}: ${pods ? `${replicas} of ${image ?? ''} ${pods}` : 'gone'}`;
      }
      case 'run started':
        return `${happening.release} runs`;
      case 'published':
        return /^Reconciler error|retains it/.test(happening.text) ? happening.text.slice(0, 400) : undefined;
      case 'object': {
        if (happening.plural !== RELEASES) return undefined;
        const [before, after] = [happening.before, happening.after].map((each) =>
          conditionOf(each as RadiusRelease | undefined),
        );
        const { name = '' } = (happening.after ?? happening.before)?.metadata ?? {};
        return before === after || after === '' ? undefined : `${name} is ${after ?? ''}`;
      }
      default:
        return undefined;
    }
  }
}

function conditionOf(release: RadiusRelease | undefined): string {
  if (release === undefined) return 'gone';
  const ready = readyOf(release);
  if (ready === undefined) return '';
  const message = ready.message.replaceAll('\n', ' | ').slice(0, 240);
  return `${ready.status === 'True' ? 'Ready' : ready.reason} at generation ${ready.observedGeneration ?? 0}: ${message}`;
}

function summarise({ name, version, replicas = 1, uses, hasSecret }: Declaration): string {
  return `${name}:${version}${replicas > 1 ? ` x${replicas}` : ''}${uses ? ` uses ${uses}` : ''}${hasSecret ? ' +secret' : ''}`;
}

function versionIn(properties: JsonObject): string | undefined {
  const recipe = Object.values(digObject(properties, 'recipes'))[0];
  return (
    (digString(properties, 'container', 'image') ?? digString(recipe, 'default', 'templatePath'))?.split(
      ':',
    )[1] ??
    digString(properties, 'recipe', 'parameters', 'size') ??
    Object.keys(digObject(properties, 'data'))[0]
  );
}
