// What all of Graph's services have in common: tokens, permissions, pages, delta queries and throttling.
import { randomUUID } from 'node:crypto';
import { Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import { hasField, mismatches, permits, type Json } from './description.ts';
import { Login } from './login.ts';

const PAGE_SIZE = 3;
export const DAY = 86_400_000;

export interface Call extends Request {
  /** The values of the route's `{…}`, decoded. */
  ids: [string, string, string, string];
  /** For a link, those of the request that began the listing. */
  options: URLSearchParams;
  json: Json;
  roles: string[];
}

interface Route {
  /** Any one will do. */
  roles: string[];
  /** The types of the answer and of the request's body. */
  gives?: string;
  takes?: string;
  /** For a real route that Microsoft's list of permissions leaves out. */
  isUnlisted?: boolean;
}

interface Position {
  options: URLSearchParams;
  /** What is left of the round. A delta link has none. */
  rest?: Json[];
  mark?: number;
}

export class Refusal extends Error {
  readonly reply: Reply;

  constructor(status: number, code: string) {
    super(code);
    this.reply = { status, json: { error: { code, message: 'The request was refused.' } } };
  }
}

export function found<T>(value: T | undefined, code = 'itemNotFound'): T {
  if (value === undefined) throw new Refusal(404, code);
  return value;
}

export const iso = (time = Date.now()) => new Date(time).toISOString();

/** Applies a `$filter` of comparisons joined by `and`. */
export function filtered<T extends Json>({ options }: Call, entries: T[], fields: string[]): T[] {
  const tests = (options.get('$filter')?.split(' and ') ?? []).map((term) => {
    const [, field = '', operator = '', operand = ''] = /^(\w+) (eq|ge|gt|le|lt) (\S+)$/.exec(term) ?? [];
    if (!fields.includes(field)) throw new Error(`cannot filter by ${term}`);
    return (entry: T) => {
      const gap = Date.parse(String(entry[field])) - Date.parse(operand);
      return (
        { ge: gap >= 0, gt: gap > 0, le: gap <= 0, lt: gap < 0 }[operator] ?? `'${String(entry[field])}'` === operand
      );
    };
  });
  return entries.filter((entry) => tests.every((test) => test(entry)));
}

function selected(entry: Json, options: URLSearchParams): Json {
  const fields = options.get('$select')?.split(',');
  const isKept = ([field]: [string, unknown]) =>
    !fields || field === 'id' || field.includes('@') || fields.includes(field);
  return Object.fromEntries(Object.entries(entry).filter(isKept));
}

export class Graph {
  readonly service = new Service();
  readonly login = new Login();
  /** Each of these routes refuses its next request. */
  readonly busy = new Set<string>();
  readonly positions = new Map<string, Position>();
  private readonly routes: (Route & { name: string; pattern: RegExp; answer: (call: Call) => Reply })[] = [];
  private clock = 0;

  /** Orders the changes that delta queries report. */
  tick(): number {
    return ++this.clock;
  }

  /** `name` is like `GET /users/{id}`. The first route that fits answers. */
  on(name: string, route: Route, answer: (call: Call) => Reply): void {
    if (!route.isUnlisted && !route.roles.some((role) => permits(role, name))) {
      this.service.faults.push(`Microsoft does not list ${name} for ${route.roles.join()}`);
    }
    const pattern = new RegExp(`^${name.replaceAll(/[$.]/g, '\\$&').replaceAll(/\{\w+\}/g, '([^/:]+)')}$`);
    this.routes.push({ ...route, name, pattern, answer });
  }

  answer(request: Request): Reply {
    try {
      return this.route(request);
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }

  private route(request: Request): Reply {
    const roles = this.login.rolesOf(request);
    if (!roles) throw new Refusal(401, 'InvalidAuthenticationToken');
    const line = `${request.method} ${request.url.pathname.replace(/^\/v1\.0\//, '/')}`;
    const route = this.routes.find(({ pattern }) => pattern.test(line));
    if (!route || !request.url.pathname.startsWith('/v1.0/')) throw new Error('no such route');
    if (!route.roles.some((role) => roles.includes(role))) throw new Refusal(403, 'Authorization_RequestDenied');
    if (this.busy.delete(route.name)) return { status: 429, headers: { 'retry-after': '1' }, throttles: true };

    const ids = (route.pattern.exec(line) ?? []).slice(1).map(decodeURIComponent) as Call['ids'];
    const json = route.takes ? (JSON.parse(request.body.toString()) as Json) : {};
    const options = this.position(request)?.options ?? request.url.searchParams;
    const reply = route.answer({ ...request, ids, options, json, roles });
    const { gives = '', takes = '' } = route;
    const unknown = (options.get('$select')?.split(',') ?? []).filter((field) => !hasField(gives, field));
    const body = reply.json as Json | undefined;
    const entries = gives && body ? ((body.value as Json[] | undefined) ?? [body]) : [];
    this.service.faults.push(
      ...unknown.map((field) => `${gives} has no ${field} to select`),
      ...mismatches(json, takes),
      ...entries.flatMap((entry) => mismatches(entry, gives)),
    );
    return body && !body.value ? { ...reply, json: selected(body, options) } : reply;
  }

  private position({ url: { searchParams } }: Request): Position | undefined {
    const token = searchParams.get('$skiptoken') ?? searchParams.get('$deltatoken');
    if (token === null) return undefined;
    if (searchParams.size > 1) throw new Error('options were added to a link');
    const position = this.positions.get(token);
    if (!position) throw new Refusal(410, 'SyncStateNotFound');
    return position;
  }

  list(call: Call, entries: Json[]): Reply & { json: { value: Json[] } } {
    return this.page(call, { options: call.options, rest: this.position(call)?.rest ?? entries });
  }

  /** `changesSince` gets 0 in the first round, which starts with an empty page. */
  delta(call: Call, changesSince: (mark: number) => Json[]): Reply & { json: { value: Json[] } } {
    const position = this.position(call);
    if (position?.rest) return this.page(call, position);
    const round = { options: call.options, rest: changesSince(position?.mark ?? 0), mark: this.tick() };
    return this.page(call, round, position ? PAGE_SIZE : 0);
  }

  private page({ url }: Call, { options, rest = [], mark }: Position, size = PAGE_SIZE) {
    const link = (parameter: string, position: Position) => {
      const token = randomUUID();
      this.positions.set(token, position);
      return `${url.origin}${url.pathname}?${parameter}=${token}`;
    };
    const end = mark === undefined ? {} : { '@odata.deltaLink': link('$deltatoken', { options, mark }) };
    const next = () => ({ '@odata.nextLink': link('$skiptoken', { options, mark, rest: rest.slice(size) }) });
    const value = rest.slice(0, size).map((entry) => selected(entry, options));
    return { json: { value, ...(rest.length > size ? next() : end) } };
  }
}
