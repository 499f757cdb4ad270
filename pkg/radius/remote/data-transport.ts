import type { IncomingMessage } from 'node:http';
import type { HttpRequest, Transport } from '../../http/transport.ts';
import type { KubeClient } from '../../kube/client.ts';
import { type DataObject, objectKey, type ObjectName, type ResourceKind } from '../../kube/objects.ts';
import { waiting } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';

export interface Connection {
  transport: Transport;
  /** The same for any credentials to one server. */
  server: string;
  /** What no message may show. It throws if a credential has to be issued, and is not. */
  secrets(signal: AbortSignal): Promise<string[]>;
}

/** The message of what it throws continues "the Secret NAME" or "the ConfigMap NAME", and must not quote any value. */
export type Connect = (data: DataObject) => Connection;

export interface DataReader {
  kube: KubeClient;
  /** Changes when the object does. Without it, the object is read once. */
  versionOf?: (kind: ResourceKind, name: ObjectName) => string | undefined;
}

/** A transport that follows a Secret or a ConfigMap, so that a rotation reaches even an operation in flight. */
export class DataTransport implements Transport {
  readonly #kind: ResourceKind;
  readonly #name: ObjectName;
  readonly #reader: DataReader;
  readonly #connect: Connect;
  #current: (Connection & { version: string | undefined }) | undefined;

  constructor(kind: ResourceKind, name: ObjectName, reader: DataReader, connect: Connect) {
    this.#kind = kind;
    this.#name = name;
    this.#reader = reader;
    this.#connect = connect;
  }

  async connection(signal: AbortSignal): Promise<Connection> {
    const version = this.#reader.versionOf?.(this.#kind, this.#name);
    if (this.#current && this.#current.version === version) return this.#current;

    const subject = `the ${this.#kind.kind} ${objectKey(this.#name)}`;
    const data = await this.#reader.kube.get<DataObject>(this.#kind, this.#name, signal);
    if (data === undefined) throw waiting('DependencyNotReady', `${subject} does not exist: create it`);
    try {
      // The old connection may be in use. Its sockets close once they are idle.
      this.#current = { ...this.#connect(data), version };
      return this.#current;
    } catch (error) {
      throw waiting('InvalidCredentials', `${subject} ${errorMessage(error)}`);
    }
  }

  async send(request: HttpRequest): Promise<IncomingMessage> {
    return (await this.connection(request.signal)).transport.send(request);
  }

  close(): void {
    this.#current?.transport.close();
  }
}
