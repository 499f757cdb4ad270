import type { IncomingMessage } from 'node:http';
import type { HttpRequest, Transport } from '../../http/transport.ts';
import type { KubeClient } from '../../kube/client.ts';
import { type DataObject, objectKey, type ObjectName, SECRET } from '../../kube/objects.ts';
import { waiting } from '../../base/failure.ts';
import { errorMessage } from '../../base/thrown.ts';

export interface Connection {
  transport: Transport;
  /** The same for any credentials to one server. */
  server: string;
  /** What no message may show. */
  secrets: string[];
}

/** The message of what it throws continues "the Secret NAME", and must not quote any value. */
export type Connect = (secret: DataObject) => Connection;

export interface SecretReader {
  kube: KubeClient;
  /** Changes when the Secret does. Without it, the Secret is read once. */
  versionOf?: (secret: ObjectName) => string | undefined;
}

/** A transport whose credentials follow a Secret, so that a rotation reaches even an operation in flight. */
export class SecretTransport implements Transport {
  readonly #name: ObjectName;
  readonly #reader: SecretReader;
  readonly #connect: Connect;
  #current: (Connection & { version: string | undefined }) | undefined;

  constructor(name: ObjectName, reader: SecretReader, connect: Connect) {
    this.#name = name;
    this.#reader = reader;
    this.#connect = connect;
  }

  async connection(signal: AbortSignal): Promise<Connection> {
    const version = this.#reader.versionOf?.(this.#name);
    if (this.#current && this.#current.version === version) return this.#current;

    const subject = `the Secret ${objectKey(this.#name)}`;
    const secret = await this.#reader.kube.get<DataObject>(SECRET, this.#name, signal);
    if (secret === undefined) throw waiting('DependencyNotReady', `${subject} does not exist: create it`);
    try {
      // The old connection may be in use. Its sockets close once they are idle.
      this.#current = { ...this.#connect(secret), version };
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
