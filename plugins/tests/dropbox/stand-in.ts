// A Dropbox team on loopback: one host for the API and the authorisation page, and another for content.
import assert from 'node:assert/strict';
import { formOf, Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import type { ConnectionForm, Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { APP, Authorisation } from './authorisation.ts';
import { RawReply, refusal, type Call } from './call.ts';
import { departures } from './description.ts';
import { FILE_ROUTES } from './file-routes.ts';
import { SHARING_ROUTES } from './sharing-routes.ts';
import { TEAM_ROUTES } from './team-routes.ts';
import { daysAgo, nameOf, tag, Team, type Json, type Person } from './team.ts';

/** The next sync is sure to call each, so no refusal is left over for a later step. */
const THROTTLED = [
  'team_log/get_events/continue',
  'files/list_folder/continue',
  'files/get_metadata',
  'files/download',
];
const ROUTES = { ...TEAM_ROUTES, ...FILE_ROUTES, ...SHARING_ROUTES };
const CONTENT_ROUTES = ['files/download', 'files/export', 'files/upload'];

function argumentOf({ headers, body }: Request, isContent: boolean): Json {
  const text = isContent ? String(headers['dropbox-api-arg']) : body.toString();
  if (isContent) assert.match(text, /^[ -~]+$/, 'the header must be ASCII');
  const type = isContent ? (body.length > 0 ? 'application/octet-stream' : undefined) : 'application/json';
  assert.equal(headers['content-type'], type);
  return JSON.parse(text) as Json;
}

export class DropboxStandIn implements StandIn {
  readonly kind = 'file';
  readonly service = new Service();
  readonly team = new Team();
  readonly authorisation = new Authorisation();
  readonly linkedApps = new Map<Person, Json[]>();
  readonly endedSessions: unknown[] = [];
  hasFileEvents = true;
  /** Routes whose next call takes effect, but is answered as if it had failed. */
  readonly unanswered = new Set<string>();
  origin = '';
  /** Cursors work only in the era that gave them. */
  era = 0;
  private content = '';
  private throttled = new Set<string>();

  static async start(): Promise<DropboxStandIn> {
    const dropbox = new DropboxStandIn();
    dropbox.origin = await dropbox.service.listen((request) => dropbox.answer(request, false));
    dropbox.content = await dropbox.service.listen((request) => dropbox.answer(request, true));
    return dropbox;
  }

  get connection(): ConnectionForm {
    const addresses = { api_url: this.origin, web_url: this.origin, content_url: this.content };
    return { credential: 'acting', values: { ...APP, ...addresses } };
  }

  private caller({ headers }: Request, route: string): Pick<Call, 'person' | 'isAdmin' | 'root'> {
    const [admin, user, root] = ['select-admin', 'select-user', 'path-root'].map((it) => headers[`dropbox-api-${it}`]);
    assert.equal([admin, user].filter(Boolean).length, route.startsWith('team') ? 0 : 1, 'whom does it select?');
    const person = this.team.members.find(({ member }) => member === (user ?? admin ?? this.team.admin.member));
    if (!person || person.isSuspended) throw new RawReply(refusal(tag('invalid_select_user'), 401));
    if (admin && person !== this.team.admin) throw new RawReply(refusal(tag('invalid_select_admin'), 401));
    const wanted = root && (JSON.parse(String(root)) as Json).namespace_id;
    const namespace = this.team.namespaces.find(({ id }) => id === wanted);
    if (root && !namespace) throw new RawReply(refusal(tag('no_permission'), 422));
    return { person, isAdmin: Boolean(admin), root: namespace };
  }

  private answer(request: Request, isContent: boolean): Reply {
    const { method, url, headers } = request;
    if (url.pathname === '/oauth2/authorize') return this.authorisation.approve(url.searchParams);
    if (url.pathname === '/oauth2/token') return this.authorisation.issue(formOf(request));
    const route = url.pathname.replace('/2/', '');
    const [scope, respond] = ROUTES[route] ?? assert.fail('Dropbox has no such route');
    assert.deepEqual([method, isContent], ['POST', CONTENT_ROUTES.includes(route)]);
    const scopes = this.authorisation.accessTokens.get(headers.authorization?.replace('Bearer ', '') ?? '');
    if (!scopes) return refusal(tag('expired_access_token'), 401);
    if (!scopes.includes(scope)) return refusal(tag('missing_scope', { required_scope: scope }), 401);
    if (this.throttled.delete(route)) {
      return { status: 429, headers: { 'retry-after': '1' }, body: 'too_many_requests', throttles: true };
    }
    const argument = argumentOf(request, isContent);
    let reply: Reply;
    try {
      const result = respond({ dropbox: this, argument, body: request.body, ...this.caller(request, route) });
      reply = result instanceof RawReply ? result.reply : { json: result };
    } catch (error) {
      if (!(error instanceof RawReply)) throw error;
      reply = error.reply;
    }
    this.service.faults.push(...departures(route, scope, argument, reply));
    return (reply.status ?? 200) < 300 && this.unanswered.delete(route) ? { status: 502 } : reply;
  }

  add(name: string, content: Buffer, ageInDays = 0): void {
    this.team.create(`/Work/${name}`, { content, at: daysAgo(ageInDays) });
  }

  change(name: string, content: Buffer): void {
    this.team.put(Object.assign(this.team.named(name), { content, at: new Date() }));
  }

  remove(name: string): void {
    this.team.remove(this.team.named(name));
  }

  share(name: string, audience: string): void {
    if (audience === 'public') return void this.team.link(this.team.named(name), this.origin);
    assert.equal(audience, this.team.robin.email);
    this.team.admit(this.team.named(name), this.team.robin);
  }

  throttle(): void {
    this.throttled = new Set(THROTTLED);
  }

  expireCursors(): void {
    this.era += 1;
  }

  expireTokens(): void {
    this.authorisation.accessTokens.clear();
  }

  look(name: string): Look {
    const entry = this.team.entries.findLast((one) => nameOf(one) === name);
    if (!entry) return { isInPlace: false, sharedWith: [] };
    const isPublic = this.team.lineage(entry).some(({ links }) => links.some((link) => link.visibility === 'public'));
    const outsiders = [...entry.namespace.members, ...entry.members].filter(({ person }) => !person.member);
    return {
      isInPlace: entry.namespace === this.team.dana.home && entry.path === `/Work/${name}`,
      content: entry.content,
      sharedWith: [...(isPublic ? ['public'] : []), ...outsiders.map(({ person }) => person.email)],
    };
  }

  stop(): Promise<void> {
    return this.service.stop();
  }
}
