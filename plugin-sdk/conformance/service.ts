// An HTTP server on loopback for a stand-in to answer from.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Request {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  body?: Buffer | string;
  /** The names of the items whose content it carries. */
  delivers?: string[];
  /** Whether it refuses the request for coming too soon. */
  throttles?: boolean;
}

export type Handler = (request: Request) => Reply | Promise<Reply>;

export class Service {
  /** Every request so far, with its reply. */
  readonly exchanges: { request: Request; reply: Reply }[] = [];
  /** Whatever a connector did that the real service forbids. Each fails the test. */
  readonly faults: string[] = [];
  private readonly servers: Server[] = [];
  private isStopped = false;
  private stall?: { name: string; reached: () => void };

  /** Gives the origin. Call it again for each further host, such as the one that downloads redirect to. */
  async listen(handler: Handler): Promise<string> {
    const server = createServer((incoming, outgoing) => {
      const answer = async () => {
        const { method = 'GET', headers } = incoming;
        const url = new URL(`http://${headers.host}${incoming.url}`);
        const request = { method, url, headers, body: await buffer(incoming) };
        const reply = await this.reply(handler, request);
        this.exchanges.push({ request, reply });
        if (this.stallsAt(reply.delivers)) return;
        const type = reply.json === undefined ? {} : { 'content-type': 'application/json' };
        outgoing.writeHead(reply.status ?? 200, { ...type, ...reply.headers });
        outgoing.end(reply.json === undefined ? reply.body : JSON.stringify(reply.json));
      };
      // Only a client that has gone away gets here.
      answer().catch(() => outgoing.destroy());
    });
    // The client may otherwise reuse a connection at the moment when the server closes it.
    server.keepAliveTimeout = 0;
    server.on('connection', (socket) => {
      if (this.isStopped) socket.destroy();
    });
    this.servers.push(server.listen(0, '127.0.0.1'));
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  private async reply(handler: Handler, request: Request): Promise<Reply> {
    try {
      return await handler(request);
    } catch (error) {
      this.faults.push(`${request.method} ${request.url.pathname}: ${error instanceof Error ? error.stack : error}`);
      return { status: 500 };
    }
  }

  /** Resolves when that item's content is asked for. That one request is never answered. */
  stallOn(name: string): Promise<void> {
    return new Promise((reached) => (this.stall = { name, reached }));
  }

  /** Whether a reply with these items is the one to withhold. */
  stallsAt(delivers: string[] = []): boolean {
    const { stall } = this;
    if (!stall || !delivers.includes(stall.name)) return false;
    this.stall = undefined;
    stall.reached();
    return true;
  }

  /** Keeps its ports, or a portal that outlives it would poll whichever stand-in is given one of them next. */
  async stop(): Promise<void> {
    this.isStopped = true;
    for (const server of this.servers) server.unref().closeAllConnections();
  }
}

export const formOf = (request: Request): URLSearchParams => new URLSearchParams(request.body.toString());
