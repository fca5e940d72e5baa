// A real portal with the tenant acme, driven through its API as an operator.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from './server.ts';
import type { ConnectionForm } from './stand-in.ts';

export type Row = Record<string, unknown>;

export interface ConnectionStatus {
  id: string;
  summary: string;
  actions: string[];
  warnings: string[];
  health: string;
  error: string | null;
  is_caught_up: boolean;
  streams: { id: string; label: string; error: string | null }[];
}

/** Only ends a test that hangs. */
const PATIENCE_MS = Number(process.env.POSTERN_PATIENCE_SECONDS ?? 180) * 1000;

/** Tries until `check` no longer throws, and then gives its value. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const until = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > until) throw error;
    }
  }
}

export class Portal {
  readonly server: Server;
  tenant = 'acme';
  private session: Record<string, string> = {};

  private constructor(server: Server) {
    this.server = server;
  }

  static async start(flags: string[] = []): Promise<Portal> {
    const portal = new Portal(await Server.start(flags));
    await portal.server.run('plugin', 'trust', '--private-address', '127.0.0.1');
    const token = /#([\w.~-]+)/.exec(await portal.server.run('operator', 'create', 'operator@host.example'))?.[1];
    const reply = await portal.request('POST', '/auth/invitation/accept', { token, password: 'correct horse battery' });
    const { csrf_token } = (await reply.json()) as { csrf_token: string };
    portal.session = { cookie: reply.headers.getSetCookie()[0]?.split(';')[0] ?? '', 'x-csrf-token': csrf_token };
    await portal.useNewTenant('acme');
    return portal;
  }

  /** From now on, works in a fresh tenant at acme.example. That is much quicker than another portal. */
  async useNewTenant(name = `acme-${crypto.randomUUID().slice(0, 8)}`): Promise<void> {
    await this.server.run('tenant', 'create', name, '--domain', 'acme.example', '--admin', 'admin@acme.example');
    this.tenant = name;
  }

  /** Builds the plugin in that folder, and installs it. */
  async install(folder: string): Promise<void> {
    const [key, file] = [path.join(this.server.data, 'test.key'), path.join(this.server.data, 'test.pkg')];
    const publisher = /ed25519:\S+/.exec(await this.server.run('plugin', 'keygen', '--key', key))?.[0] ?? '';
    await this.server.run('plugin', 'trust', '--publisher', publisher);
    await this.server.run('plugin', 'pack', folder, '--key', key, '--out', file);
    await this.server.run('plugin', 'install', file);
  }

  /** `route` is under /api/v1. */
  request(method: string, route: string, body?: unknown): Promise<Response> {
    const headers = { ...this.session, 'x-postern-tenant': this.tenant, 'content-type': 'application/json' };
    const options = { method, headers, body: JSON.stringify(body), redirect: 'manual' } as const;
    return fetch(`${this.server.url}/api/v1${route}`, options);
  }

  /** Throws a refusal's own words. */
  async api<T = Row>(method: string, route: string, body?: unknown): Promise<T> {
    const reply = await this.request(method, route, body);
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${route} answered ${reply.status}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  /** Enables the app with this connection, as the store does. Throws if the connection test fails. */
  async connect(app: string, connection: ConnectionForm): Promise<ConnectionStatus> {
    const { permissions } = await this.api<{ permissions: Row[] }>('GET', `/apps/${app}`);
    const enabling = { approved_permissions: permissions.map(({ id }) => id), connection };
    const next = await this.api<{ authorize_url: string | null }>('POST', `/apps/${app}/enable`, enabling);
    if (next.authorize_url) {
      const consent = await fetch(next.authorize_url, { redirect: 'manual' });
      const back = await this.request('GET', `/oauth/callback${new URL(consent.headers.get('location') ?? '').search}`);
      const error = new URL(back.headers.get('location') ?? '', this.server.url).searchParams.get('oauth_error');
      if (error ?? back.status !== 303) throw new Error(error ?? (await back.text()));
    }
    return this.connection(app);
  }

  async connection(app: string): Promise<ConnectionStatus> {
    const [first] = (await this.api<{ connections: ConnectionStatus[] }>('GET', `/apps/${app}`)).connections;
    if (!first) throw new Error(`${app} has no connection`);
    return first;
  }

  async startSync(app: string): Promise<void> {
    await this.api('POST', `/connections/${(await this.connection(app)).id}/sync`, {});
  }

  /** Syncs now, and waits until every stream has caught up or needs a person, and all is scanned and acted on. */
  async sync(app: string): Promise<ConnectionStatus> {
    await this.startSync(app);
    return eventually(async () => {
      const status = await this.connection(app);
      if (status.is_caught_up && (await this.isIdle())) return this.connection(app);
      throw new Error(`not caught up: ${JSON.stringify(status)}\n${await this.log(app)}`);
    });
  }

  /** Whether no scan or action is under way. */
  async isIdle(): Promise<boolean> {
    return (await this.api<{ waiting: number }>('GET', '/work')).waiting === 0;
  }

  async log(app: string): Promise<string> {
    const { entries } = await this.api<{ entries: { message: string }[] }>('GET', `/apps/${app}/log`);
    return entries.map(({ message }) => message).join('\n');
  }

  /** Through the query service. Each key of `where` is a field, and its value what that must be. */
  async rows(entityType: string, columns: string[], where: Row = {}, operator = 'is'): Promise<Row[]> {
    const conditions = Object.entries(where).map(([field_id, value]) => ({
      field_id,
      operator_id: operator,
      values: [value],
    }));
    const query = {
      query_entity_type: entityType,
      condition: { operator: 'and', conditions },
      columns: ['entity_id', ...columns].map((db_id) => ({ db_id })),
      size: 1000,
    };
    return (await this.api<{ rows: Row[] }>('POST', '/query/execute', query)).rows;
  }

  /** Acts on a file or a chat message, and waits for the confirmation. */
  act(entity: unknown, action: string, permission_id?: unknown): Promise<{ is_changed: boolean; note: string | null }> {
    return this.api('POST', `/items/${String(entity)}/actions`, { action, permission_id });
  }

  async permissions(file: unknown): Promise<Row[]> {
    const route = `/sql_queries/common/file_permissions?file_id=${String(file)}&size=1000`;
    return (await this.api<{ rows: Row[] }>('GET', route)).rows;
  }

  stop(): Promise<void> {
    return this.server.stop();
  }
}
