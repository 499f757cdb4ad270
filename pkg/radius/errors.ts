import { isJsonObject, type Json } from '../base/json/json.ts';
import { Failure, failed } from '../base/failure.ts';

/** Radius's refusal of a request, or the failure of the operation that the request started. */
export class RadiusError extends Error {
  /** The HTTP status of a refusal. An operation that failed has none. */
  readonly status: number | undefined;

  constructor(status: number | undefined, message: string) {
    super(message);
    this.status = status;
  }
}

/** These answer a request that may well succeed when it is sent again. */
const PASSING_STATUSES = [401, 403, 404, 408, 412, 429];

const RECIPE_DOWNLOAD = /RecipeDownloadFailed|failed to fetch repository from the path/;
/** How Go, ORAS and Git say that a server is down or busy. A host or a tag that does not exist is not among them. */
const SERVER_DOWN =
  /connection (refused|reset)|time(out|d out)|failed to connect|(status code|returned error:) (429|5\d\d)/i;

/** An operation has no status, so only its text shows that Radius's database or a recipe's server has failed it. */
function isOutage(message: string): boolean {
  return message.includes('etcdserver: ') || (RECIPE_DOWNLOAD.test(message) && SERVER_DOWN.test(message));
}

/** Whether Radius has failed an operation or refused a request for what it asks, so that asking again will not help. */
export function blamesRequest(error: unknown): boolean {
  if (!(error instanceof RadiusError)) return false;
  if (error.status === undefined) return !isOutage(error.message);
  // Radius answers 409 both to a clash of namespaces and while another operation is in flight.
  if (error.status === 409) return !/in progress/i.test(error.message);
  return error.status < 500 && !PASSING_STATUSES.includes(error.status);
}

/** Only an `Applications.Core` environment has a code for this. Packs give plain errors. */
export function lacksRecipe(error: unknown): boolean {
  return (
    error instanceof RadiusError &&
    /RecipeNotFoundFailure|no recipe pack found with|could not find any recipe pack|no recipe packs configured/.test(
      error.message,
    )
  );
}

export function radiusUnavailable(cause: string, remedy = 'check that it is installed and running'): Failure {
  return failed('RadiusUnavailable', `Radius cannot be reached (${cause}): ${remedy}`);
}

/** Whatever stands in front of Radius has refused the caller. */
export class RadiusForbidden extends Failure {
  constructor(cause: string) {
    const { kind, reason, message } = radiusUnavailable(
      cause,
      'check the credentials that reach it, and their rights',
    );
    super(kind, reason, message);
  }
}

/** Radius's services do not agree on the letter case of these keys. */
function member(value: Json | undefined, name: string): Json | undefined {
  return isJsonObject(value)
    ? Object.entries(value).find(([key]) => key.toLowerCase() === name)?.[1]
    : undefined;
}

/** The innermost causes in a reply's `error`, or undefined if the reply is not one of Radius's errors. */
export function innermostError(reply: Json | undefined): string | undefined {
  const messages = [...new Set(causes(member(reply, 'error')))];
  return messages.length === 0 ? undefined : messages.join('; ');
}

function causes(error: Json | undefined): string[] {
  const [code, message, details] = ['code', 'message', 'details'].map((name) => member(error, name));
  const inner = Array.isArray(details) ? details.flatMap(causes) : [];
  // A deployment lists the resources that succeeded among its errors.
  if (inner.length > 0 || code === 'OK') return inner;
  const parts = [code, message].filter((part) => typeof part === 'string' && part !== '') as string[];
  return parts.length === 0 ? [] : [parts.join(': ').trim()];
}
