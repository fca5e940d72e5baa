// Stands between the connector and Dovecot, to withhold a message and to throttle, which Dovecot cannot be made to do.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Service } from '../../../plugin-sdk/conformance/service.ts';

/** In Exchange's words, which name a pause. */
const REFUSAL = 'BAD Request is throttled. Suggested Backoff Time:';
/** Each would change what the user sees: it marks mail as read, or expunges what they have marked as deleted. */
const FORBIDDEN = /^p\d+ (EXPUNGE|CLOSE|UID FETCH .*BODY\[)/m;

export class Proxy {
  /** The pause that whoever opens the next folder is told to make. */
  throttleSeconds = 0;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer((client) => this.relay(client));
  private readonly service: Service;
  private readonly target: number;

  constructor(service: Service, target: number) {
    this.service = service;
    this.target = target;
  }

  async listen(): Promise<number> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return (this.server.address() as AddressInfo).port;
  }

  private relay(client: Socket): void {
    const dovecot = connect(this.target, '127.0.0.1');
    for (const [socket, other] of [
      [client, dovecot],
      [dovecot, client],
    ] as const) {
      this.sockets.add(socket.setNoDelay());
      socket.on('error', () => other.destroy()).on('close', () => other.end());
    }
    // The connector writes each command whole, and waits for its answer.
    client.on('data', (chunk: Buffer) => {
      const [command, tag] = [chunk.toString(), /^(p\d+) EXAMINE/.exec(chunk.toString())?.[1]];
      if (FORBIDDEN.test(command)) this.service.faults.push(command);
      if (!tag || !this.throttleSeconds) return void dovecot.write(chunk);
      const request = { method: 'EXAMINE', url: new URL('imap://127.0.0.1'), headers: {}, body: chunk };
      this.service.exchanges.push({ request, reply: { throttles: true } });
      client.write(`${tag} ${REFUSAL} ${this.throttleSeconds * 1000} milliseconds\r\n`);
      this.throttleSeconds = 0;
    });
    let [said, isStalled] = ['', false];
    dovecot.on('data', (chunk: Buffer) => {
      said += chunk.toString();
      isStalled ||= this.service.stallsAt(said.match(/(?<=^Subject: )\S+/gm) ?? []);
      if (!isStalled) client.write(chunk);
    });
  }

  stop(): void {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}
