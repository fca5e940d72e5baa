// Slack on loopback: its four hosts, its tokens, its cursors and its throttling.
import { formOf, Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import type { ConnectionForm, Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { departures } from './description.ts';
import { METHODS, PAGE_SIZE, Refusal, refuse, type Call } from './methods.ts';
import { ADMIN, BOT, Workspace, type Json } from './workspace.ts';

const CLIENT = { client_id: '1234.5678', client_secret: 'a-secret-of-the-app' };
const SIGN_IN_PAGE = { headers: { 'content-type': 'text/html' }, body: '<!doctype html><title>Sign in</title>' };

interface Token {
  user: string;
  scopes: string[];
  /** The code that it is refused with. */
  fault?: string;
}

export class Slack implements StandIn {
  readonly kind: 'message' | 'file';
  readonly service = new Service();
  readonly workspace = new Workspace();
  readonly tokens = new Map<string, Token>();
  urls = { site_url: '', files_url: '', downloads_url: '', audit_url: '' };
  /** Each list then begins with a page that has nothing but a cursor. */
  hasEmptyPages = false;
  /** The next call of this method takes effect, and its answer is lost. */
  losesAnswerTo?: string;
  private readonly uploads: Call['uploads'] = new Map();
  private readonly grants = new Map<string, { bot: string[]; user?: string[] }>();
  private cursorEpoch = 0;
  private throttling?: { until?: number; refused: Set<string> };

  private constructor(kind: 'message' | 'file') {
    this.kind = kind;
  }

  static async start(kind: 'message' | 'file' = 'message'): Promise<Slack> {
    const slack = new Slack(kind);
    const listen = (handler: (request: Request) => Reply) =>
      slack.service.listen((request) => slack.throttled(request) ?? handler(request));
    slack.urls = {
      site_url: await listen((request) => slack.site(request)),
      files_url: await listen((request) => slack.files(request)),
      downloads_url: await listen((request) => slack.download(request)),
      audit_url: await listen((request) => slack.audit(request)),
    };
    return slack;
  }

  get connection(): ConnectionForm {
    return this.form('oauth');
  }

  form(credential: string, values: Json = {}): ConnectionForm {
    const client = credential === 'tokens' ? {} : CLIENT;
    return { credential, values: { ...this.urls, ...client, ...values }, backfill_days: 30 };
  }

  issue(user: string, scopes: string[]): string {
    const token = `${user === BOT ? 'xoxb' : 'xoxp'}-${crypto.randomUUID()}`;
    this.tokens.set(token, { user, scopes });
    return token;
  }

  private tokenOf({ headers }: Request): Token | undefined {
    return this.tokens.get(headers.authorization?.replace('Bearer ', '') ?? '');
  }

  private throttled({ url }: Request): Reply | undefined {
    const { throttling } = this;
    if (!throttling || throttling.refused.has(url.pathname)) return undefined;
    if (Date.now() > (throttling.until ??= Date.now() + 1000)) return undefined;
    throttling.refused.add(url.pathname);
    return { status: 429, headers: { 'retry-after': '1' }, json: { ok: false, error: 'ratelimited' }, throttles: true };
  }

  private site(request: Request): Reply {
    const { pathname, searchParams } = request.url;
    if (pathname === '/oauth/v2/authorize') return this.authorize(searchParams);
    if (request.method !== 'POST' || !request.headers['content-type']?.includes('x-www-form-urlencoded')) {
      throw new Error('a method is called with a form');
    }
    if (pathname === '/api/oauth.v2.access') return { json: this.exchange(formOf(request)) };
    return this.method(pathname.replace('/api/', ''), request);
  }

  private authorize(query: URLSearchParams): Reply {
    const [code, back] = [crypto.randomUUID(), new URL(query.get('redirect_uri') ?? '')];
    this.grants.set(code, { bot: query.get('scope')?.split(',') ?? [], user: query.get('user_scope')?.split(',') });
    back.search = new URLSearchParams({ code, state: query.get('state') ?? '' }).toString();
    return { status: 302, headers: { location: back.href } };
  }

  /** A code and a refresh token each work once. Only the bot's token rotates here. */
  private exchange(form: URLSearchParams): Json {
    if (form.get('client_secret') !== CLIENT.client_secret) return { ok: false, error: 'bad_client_secret' };
    const [key, refresh_token] = [form.get('code') ?? form.get('refresh_token') ?? '', crypto.randomUUID()];
    const grant = this.grants.get(key);
    if (!grant) return { ok: false, error: form.has('code') ? 'invalid_code' : 'invalid_refresh_token' };
    this.grants.delete(key);
    this.grants.set(refresh_token, { bot: grant.bot });
    const authed_user = grant.user && { id: ADMIN, access_token: this.issue(ADMIN, grant.user) };
    const access_token = this.issue(BOT, grant.bot);
    return { ok: true, access_token, refresh_token, expires_in: 43_200, scope: grant.bot.join(), authed_user };
  }

  private method(name: string, request: Request): Reply {
    const [token, args, known] = [this.tokenOf(request), Object.fromEntries(formOf(request)), METHODS[name]];
    if (!known) throw new Error('there is no such method');
    if (!token || token.fault) return { json: { ok: false, error: token?.fault ?? 'invalid_auth' } };
    const [[needed, answer], provided] = [known, token.scopes.join()];
    const [headers, delivers] = [{ 'x-oauth-scopes': provided }, [] as string[]];
    if (needed && !token.scopes.includes(needed)) {
      return { headers, json: { ok: false, error: 'missing_scope', needed, provided } };
    }
    try {
      const fields = answer({
        ...{ slack: this.workspace, user: token.user, args, filesOrigin: this.urls.files_url, uploads: this.uploads },
        page: (all, keyOf) => this.page(all, keyOf, args.cursor),
        deliver: ({ text }) => delivers.push(text.split(' ')[0] ?? ''),
      });
      const json = { ok: true, ...fields };
      this.service.faults.push(...departures(name, args, json));
      if (this.losesAnswerTo !== name) return { headers, json, delivers };
      this.losesAnswerTo = undefined;
      return { status: 502 };
    } catch (error) {
      if (error instanceof Refusal) return { headers, json: { ok: false, error: error.message } };
      throw error;
    }
  }

  private page<T>(all: T[], keyOf: (item: T) => unknown, cursor?: string | null): { items: T[]; paging: Json } {
    const cursorAt = (item: T) => btoa(`${this.cursorEpoch} ${String(keyOf(item))}`);
    const start = cursor ? all.findIndex((item) => cursorAt(item) === cursor) : 0;
    if (start < 0) refuse('invalid_cursor');
    const end = !cursor && this.hasEmptyPages ? 0 : start + PAGE_SIZE;
    const next = all[end];
    const response_metadata = { next_cursor: next === undefined ? '' : cursorAt(next) };
    return { items: all.slice(start, end), paging: { has_more: next !== undefined, response_metadata } };
  }

  private files(request: Request): Reply {
    const { pathname } = request.url;
    const upload = this.uploads.get(pathname.replace('/upload/v1/', ''));
    if (!upload) return { status: 302, headers: { location: `${this.urls.downloads_url}${pathname}` } };
    upload.content = request.body;
    return { body: `OK - ${request.body.length}` };
  }

  private download(request: Request): Reply {
    const token = this.tokenOf(request);
    const file = this.workspace.files.find(({ id }) => request.url.pathname.includes(`-${id}/`));
    if (!token?.scopes.includes('files:read') || token.fault || file?.isRefused) return SIGN_IN_PAGE;
    return file && !file.isDeleted ? { body: file.content, delivers: [file.name] } : { status: 404 };
  }

  private audit(request: Request): Reply {
    if (request.url.pathname !== '/audit/v1/logs') throw new Error('there is no such route');
    if (!this.tokenOf(request)?.scopes.includes('auditlogs:read')) {
      return { status: 403, json: { ok: false, error: 'missing_scope' } };
    }
    const { action, oldest = 0, latest = Infinity, cursor } = Object.fromEntries(request.url.searchParams);
    const wanted = this.workspace.auditLog
      .filter((entry) => action?.split(',').includes(String(entry.action)) ?? true)
      .filter(({ date_create }) => Number(date_create) >= Number(oldest) && Number(date_create) <= Number(latest));
    const { items, paging } = this.page(wanted, ({ id }) => id, cursor);
    return { json: { entries: items, response_metadata: paging.response_metadata } };
  }

  private message(name: string) {
    return this.workspace.messages.find(({ text }) => text.split(' ')[0] === name);
  }

  private file(name: string) {
    return this.workspace.files.find((file) => file.name === name && !file.isDeleted);
  }

  add(name: string, content: Buffer, ageInDays = 0): void {
    if (this.kind === 'file') this.workspace.upload(name, content, {}, undefined, ageInDays);
    else this.workspace.post(content.toString(), {}, ageInDays);
  }

  change(name: string, content: Buffer): void {
    const [file, message] = [this.file(name), this.message(name)];
    if (file) Object.assign(file, { content, edit_timestamp: parseInt(this.workspace.newTs()) });
    if (message) this.workspace.edit(message, content.toString());
  }

  remove(name: string): void {
    const [file, message] = [this.file(name), this.message(name)];
    if (file) file.isDeleted = true;
    if (message) this.workspace.delete(message);
  }

  // No `share`: an outsider reaches a file through a channel, which Slack lets no app take the file out of.

  throttle(): void {
    this.throttling = { refused: new Set() };
  }

  expireCursors(): void {
    this.cursorEpoch++;
  }

  expireTokens(): void {
    for (const token of this.tokens.values()) if (token.user === BOT) token.fault = 'token_expired';
  }

  look(name: string): Look {
    const [file, message] = [this.file(name), this.message(name)];
    if (file) return { isInPlace: this.workspace.carriers(file).length > 0, content: file.content };
    return { isInPlace: message !== undefined, content: message && Buffer.from(message.text) };
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
