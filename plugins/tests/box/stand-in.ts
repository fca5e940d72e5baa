// A Box enterprise on loopback: one host for the API and uploads, and another that downloads are redirected to.
import assert from 'node:assert/strict';
import { formOf, Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import type { ConnectionForm, Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { ADMIN_ROUTES } from './admin-routes.ts';
import { Refusal, refuse } from './call.ts';
import { departures } from './description.ts';
import { DANA, daysAgo, Enterprise, SERVICE_ACCOUNT, type Json, type User } from './enterprise.ts';
import { ITEM_ROUTES } from './item-routes.ts';

export const APP = { enterprise_id: '42', client_id: 'box-client', client_secret: 'box-client-secret' };
/** The next sync is sure to call each, so no refusal is left over for a later step. */
const THROTTLED = ['GET /events', 'GET /users', 'GET /files/{file_id}', 'GET /files/{file_id}/content'];
const ROUTES = { ...ADMIN_ROUTES, ...ITEM_ROUTES };

function bodyOf({ headers, body }: Request): Json {
  const boundary = /boundary=(.+)/.exec(headers['content-type'] ?? '')?.[1];
  if (!boundary) return body.length > 0 ? (JSON.parse(body.toString()) as Json) : {};
  const parts = body.toString('latin1').split(`--${boundary}`).slice(1, -1);
  const [attributes = '', file] = parts.map((part) => part.slice(part.indexOf('\r\n\r\n') + 4, -2));
  assert.match(parts[0] ?? '', /name="attributes"/, 'the attributes must come before the file');
  return { attributes: JSON.parse(Buffer.from(attributes, 'latin1').toString()), file };
}

export class BoxStandIn implements StandIn {
  readonly kind = 'file';
  readonly service = new Service();
  readonly enterprise = new Enterprise();
  /** The app's scopes, and its switch for the as-user header. */
  readonly allowed = new Set([
    'root_readwrite',
    'manage_managed_users',
    'manage_groups',
    'manage_enterprise_properties',
    'as_user',
  ]);
  readonly signedOut: string[] = [];
  isAuthorised = true;
  /** Routes whose next call takes effect, but is answered as if it had failed. */
  readonly unanswered = new Set<string>();
  origin = '';
  downloads = '';
  /** Markers and positions work only in the era that gave them. */
  era = 0;
  private readonly tokens = new Set<string>();
  private throttled = new Set<string>();

  static async start(): Promise<BoxStandIn> {
    const box = new BoxStandIn();
    box.origin = await box.service.listen((request) => box.answer(request));
    box.downloads = await box.service.listen((request) => box.deliver(request));
    return box;
  }

  get connection(): ConnectionForm {
    const { origin, downloads } = this;
    const addresses = { api_url: origin, upload_url: origin, download_url: downloads, web_url: origin };
    return { credential: 'app', values: { ...APP, ...addresses } };
  }

  private issueToken(form: URLSearchParams): Reply {
    const { enterprise_id, ...client } = APP;
    const expected = { ...client, grant_type: 'client_credentials', box_subject_type: 'enterprise' };
    const isRight = Object.entries(expected).every(([name, value]) => form.get(name) === value);
    if (!isRight || form.get('box_subject_id') !== enterprise_id || !this.isAuthorised) {
      return { status: 400, json: { error: 'invalid_grant', error_description: 'Grant credentials are invalid' } };
    }
    const access_token = crypto.randomUUID();
    this.tokens.add(access_token);
    return { json: { access_token, expires_in: 3600, restricted_to: [], token_type: 'bearer' } };
  }

  private actingUser(id: string): User {
    if (!id) return SERVICE_ACCOUNT;
    const user = this.enterprise.users.find((one) => one.id === id && one.isManaged && !one.isInactive);
    return user && this.allowed.has('as_user') ? user : refuse(403, 'access_denied_insufficient_permissions');
  }

  private answer(request: Request): Reply {
    const { method, url, headers } = request;
    if (url.pathname === '/oauth2/token') return this.issueToken(formOf(request));
    if (!this.tokens.has(headers.authorization?.replace('Bearer ', '') ?? '')) return { status: 401 };
    const asked = `${method} ${url.pathname.replace(/^(\/api)?\/2\.0/, '')}`;
    const found = Object.entries(ROUTES).find(([key]) => key.replace(/\{\w+\}/, '#') === asked.replace(/\d+/, '#'));
    const [route, [scope, respond]] = found ?? assert.fail('Box has no such call');
    if (this.throttled.delete(route)) {
      return { ...new Refusal(429, 'rate_limit_exceeded').reply, headers: { 'retry-after': '1' }, throttles: true };
    }
    if (scope && !this.allowed.has(scope)) {
      return { status: 403, headers: { 'www-authenticate': 'Bearer realm="Service", error="insufficient_scope"' } };
    }
    const [body, header] = [bodyOf(request), (name: string) => String(headers[name] ?? '')];
    assert.ok(!(route in ADMIN_ROUTES && header('as-user')), 'an ordinary user may not make this call');
    const id = /\d+/.exec(asked)?.[0] ?? '';
    const reply = this.asApp(() =>
      respond({ box: this, user: this.actingUser(header('as-user')), id, query: url.searchParams, header, body }),
    );
    this.service.faults.push(...departures(route, url.searchParams, body, reply));
    return (reply.status ?? 200) < 300 && this.unanswered.delete(route) ? { status: 502 } : reply;
  }

  private asApp(respond: () => Reply): Reply {
    this.enterprise.isAppActing = true;
    try {
      return respond();
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    } finally {
      this.enterprise.isAppActing = false;
    }
  }

  private deliver({ url, headers }: Request): Reply {
    assert.equal(headers.authorization, undefined, 'the token must not follow a redirect');
    const file = this.enterprise.items.find(({ id }) => url.pathname === `/d/${id}`);
    return file ? { body: file.content, delivers: [file.name] } : { status: 404 };
  }

  add(name: string, content: Buffer, ageInDays = 0): void {
    const { enterprise } = this;
    const parent = enterprise.items.find((item) => item.name === 'Work') ?? enterprise.create('folder', 'Work');
    enterprise.create('file', name, { content, parent, at: daysAgo(ageInDays) });
  }

  change(name: string, content: Buffer): void {
    const { enterprise } = this;
    enterprise.update('EDIT', enterprise.named(name), { content, version: enterprise.nextId(), at: new Date() });
  }

  remove(name: string): void {
    this.enterprise.purge(this.enterprise.named(name));
  }

  share(name: string, audience: string): void {
    const [item, outsider] = [this.enterprise.named(name), this.enterprise.users.find((it) => it.login === audience)];
    if (audience === 'public') this.enterprise.link(item);
    else this.enterprise.invite(item, outsider ?? assert.fail(`Box has no ${audience}`));
  }

  throttle(): void {
    this.throttled = new Set(THROTTLED);
  }

  expireCursors(): void {
    this.era += 1;
  }

  expireTokens(): void {
    this.tokens.clear();
  }

  look(name: string): Look {
    const { enterprise } = this;
    const item = enterprise.named(name);
    const isPublic = enterprise.lineage(item).some(({ link }) => link?.effective === 'open');
    const grantees = enterprise.collaborationsOver(item).map(({ grantee }) => grantee);
    const outsiders = grantees.flatMap((one) => ('login' in one && !one.isManaged ? [one.login] : []));
    return {
      isInPlace: !item.isTrashed && item.owner === DANA && item.parent?.name === 'Work',
      content: item.content,
      sharedWith: [...(isPublic ? ['public'] : []), ...outsiders],
    };
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
