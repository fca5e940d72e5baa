// What all of Google's APIs have in common: delegated tokens, scopes, pages, throttling and the shape of errors.
import assert from 'node:assert/strict';
import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { formOf, Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import { faultsOf } from './discovery.ts';
import { parseFields, select } from './fields.ts';

export const [ADMIN, DANA, SAM, KEEPER] = [
  'admin@acme.example',
  'dana@acme.example',
  'sam@acme.example',
  'vault@acme.example',
] as const;
export const DAY = 86_400_000;
const ACCOUNT = 'postern@acme-project.iam.gserviceaccount.example';
const PAGE = 3;
const KEYS = generateKeyPairSync('rsa', { modulusLength: 2048 });

export const scopeUrl = (name: string) =>
  name === 'mail' ? 'https://mail.google.com/' : `https://www.googleapis.com/auth/${name}`;

export interface User {
  id: string;
  primaryEmail: string;
  name: { fullName: string };
  aliases?: string[];
  isAdmin?: boolean;
  suspended?: boolean;
  isMailboxSetup: boolean;
}

export interface Call {
  /** Whom the token acts as. */
  user: string;
  /** What the route's `*`s stand for. */
  path: string[];
  query: URLSearchParams;
  request: Request;
}

interface Route {
  pattern: RegExp;
  scopes: string[];
  answer: (call: Call) => Reply | Promise<Reply>;
}

export class Refusal extends Error {
  readonly reply: Reply;

  constructor(code: number, reason: string, message = reason) {
    super(message);
    this.reply = { status: code, json: { error: { code, message, errors: [{ domain: 'global', reason, message }] } } };
  }
}

export function found<T>(value: T | undefined | false): T {
  if (value === undefined || value === false) throw new Refusal(404, 'notFound', 'Requested entity was not found.');
  return value;
}

export const bodyOf = <T>({ request }: Call) => JSON.parse(request.body.toString()) as T;

export class Google {
  readonly service = new Service();
  readonly users: User[] = [
    { id: '101', primaryEmail: ADMIN, name: { fullName: 'Alex Reed' }, isAdmin: true, isMailboxSetup: true },
    {
      id: '102',
      primaryEmail: DANA,
      name: { fullName: 'Dana Park' },
      aliases: ['d.park@acme.example'],
      isMailboxSetup: true,
    },
    { id: '103', primaryEmail: SAM, name: { fullName: 'Sam Holt' }, isMailboxSetup: true },
    { id: '104', primaryEmail: KEEPER, name: { fullName: 'Quarantine' }, isMailboxSetup: false },
    {
      id: '105',
      primaryEmail: 'lee@acme.example',
      name: { fullName: 'Lee Moss' },
      suspended: true,
      isMailboxSetup: true,
    },
  ];
  /** Scopes, by their short names, that the admin has not delegated. */
  readonly withheld = new Set<string>();
  /** Every scope for which a token was asked. */
  readonly asked = new Set<string>();
  isKeyDeleted = false;
  /** Whether each list begins with a page that has nothing but the next one's token. */
  hasEmptyPages = false;
  /** Runs before each call, and may throw a `Refusal`. */
  interfere?: (call: Call) => void;
  origin = '';
  private readonly routes: Route[] = [];
  private readonly tokens = new Map<string, { user: string; scope: string }>();
  private readonly used = new Set<Route>();
  private throttled = new Set<Route>();

  async start(): Promise<this> {
    this.origin = await this.service.listen((request) =>
      request.url.pathname === '/token' ? this.token(request) : this.call(request),
    );
    return this;
  }

  /** Each of `urls` is a setting, which must never keep its default. */
  form(urls: string[], values: Record<string, unknown> = {}) {
    const private_key = KEYS.privateKey.export({ type: 'pkcs8', format: 'pem' });
    const key = { type: 'service_account', client_email: ACCOUNT, private_key, token_uri: `${this.origin}/not-this` };
    const origins = Object.fromEntries([...urls, 'admin_url'].map((setting) => [setting, this.origin]));
    const token_url = `${this.origin}/token`;
    return { values: { ...origins, token_url, admin: ADMIN, key_file: JSON.stringify(key, null, 2), ...values } };
  }

  /** `route` is like `GET /drive/v3/files/*`. The first that matches answers. */
  on(route: string, scopes: string[], answer: Route['answer']): void {
    this.routes.push({
      pattern: new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`),
      scopes: scopes.map(scopeUrl),
      answer,
    });
  }

  /** As Google does, it leaves an empty list out. */
  page(query: URLSearchParams, key: string, all: unknown[], last: object = {}): Reply {
    const token = query.get('pageToken');
    if (token === null && this.hasEmptyPages) return { json: { nextPageToken: 'at-0' } };
    const from = Number(/^at-(\d+)$/.exec(token ?? 'at-0')?.[1]);
    if (Number.isNaN(from)) throw new Refusal(400, 'invalid', 'Invalid page token');
    const to = from + Math.min(PAGE, Number(query.get('maxResults') ?? query.get('pageSize') ?? PAGE));
    const list = all.length > from ? { [key]: all.slice(from, to) } : {};
    return { json: { ...list, ...(to < all.length ? { nextPageToken: `at-${to}` } : last) } };
  }

  /** The next call to each route that has been used so far. */
  throttle(): void {
    this.throttled = new Set(this.used);
  }

  /** Also ends the throttling of routes that have not been called since. */
  expireTokens(): void {
    this.tokens.clear();
    this.throttled.clear();
  }

  private token(request: Request): Reply {
    const refuse = (status: number, error: string, error_description: string) => ({
      status,
      json: { error, error_description },
    });
    const form = formOf(request);
    assert.equal(form.get('grant_type'), 'urn:ietf:params:oauth:grant-type:jwt-bearer');
    const [header = '', claims = '', signature = ''] = (form.get('assertion') ?? '').split('.');
    const isSigned = verify(
      'sha256',
      Buffer.from(`${header}.${claims}`),
      KEYS.publicKey,
      Buffer.from(signature, 'base64url'),
    );
    if (!isSigned || this.isKeyDeleted) return refuse(400, 'invalid_grant', 'Invalid JWT Signature.');
    type Claims = Record<'iss' | 'sub' | 'aud' | 'scope', string> & Record<'iat' | 'exp', number>;
    const { iss, sub, aud, scope, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString()) as Claims;
    assert.deepEqual([iss, aud, exp - iat <= 3600], [ACCOUNT, `${this.origin}/token`, true]);
    assert.match(sub, /@acme\.example$/, 'it tries to act as an outsider');
    assert.doesNotMatch(scope, / /, 'it asks for several scopes at once');
    this.asked.add(scope);
    if (!this.users.some((user) => user.primaryEmail === sub && !user.suspended)) {
      return refuse(400, 'invalid_grant', 'Invalid email or User ID');
    }
    if ([...this.withheld].map(scopeUrl).includes(scope))
      return refuse(401, 'unauthorized_client', 'Client is unauthorized.');
    const access_token = `ya29.${randomUUID()}`;
    this.tokens.set(access_token, { user: sub, scope });
    return { json: { access_token, expires_in: 3599, token_type: 'Bearer' } };
  }

  private async call(request: Request): Promise<Reply> {
    const [line, query] = [`${request.method} ${request.url.pathname}`, request.url.searchParams];
    const route = this.routes.find(({ pattern }) => pattern.test(line));
    assert.ok(route, 'there is no such call');
    const token = this.tokens.get(request.headers.authorization?.replace('Bearer ', '') ?? '');
    if (!token) return new Refusal(401, 'authError', 'Invalid Credentials').reply;
    assert.ok(route.scopes.includes(token.scope), `${token.scope} does not allow it`);
    this.used.add(route);
    if (this.throttled.delete(route)) return { ...this.slowDown(line), throttles: true };
    const path = (route.pattern.exec(line) ?? []).slice(1).map(decodeURIComponent);
    const call = { user: token.user, path, query, request };
    let reply: Reply;
    try {
      this.interfere?.(call);
      reply = await route.answer(call);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reply = error.reply;
    }
    const isSuccess = (reply.status ?? 200) < 300;
    this.service.faults.push(...faultsOf(request, token.scope, isSuccess ? reply.json : undefined));
    return isSuccess ? { ...reply, json: select(reply.json, parseFields(query.get('fields') ?? '')) } : reply;
  }

  /** In each of the ways that Google has. */
  private slowDown(line: string): Reply {
    if (line.endsWith('/changes')) return new Refusal(403, 'userRateLimitExceeded', 'User rate limit exceeded.').reply;
    const message = `User-rate limit exceeded.  Retry after ${new Date(Date.now() + 500).toISOString()}`;
    if (line.includes('/gmail/')) return new Refusal(403, 'rateLimitExceeded', message).reply;
    return { ...new Refusal(429, 'rateLimitExceeded').reply, headers: { 'retry-after': '1' } };
  }
}
