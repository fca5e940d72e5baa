// The Directory and Reports APIs.
import assert from 'node:assert/strict';
import { ADMIN, DANA, DAY, found, Refusal, SAM, type Call, type Google } from './google.ts';

export interface Activity {
  id: { time: string; uniqueQualifier: string; applicationName: string };
  actor: { email?: string; profileId?: string };
  ipAddress?: string;
  networkInfo?: { regionCode: string };
  events: { name: string; parameters?: { name: string; value?: string; boolValue?: boolean }[] }[];
}

export class Admin {
  groups = [
    {
      id: 'g1',
      email: 'finance@acme.example',
      name: 'Finance',
      aliases: ['money@acme.example'],
      members: [DANA, SAM] as string[],
    },
  ];
  tokens: { userKey: string; clientId: string; displayText: string; scopes: string[] }[] = [];
  readonly activities: Activity[] = [];
  readonly signedOut: string[] = [];
  private readonly google: Google;

  constructor(google: Google) {
    this.google = google;
    const on = (method: string, path: string, scope: string, answer: Parameters<Google['on']>[2]) =>
      google.on(`${method} /admin/${path}`, [`admin.${scope}`], (call) => {
        if (call.user !== ADMIN) throw new Refusal(403, 'forbidden', 'Not Authorized to access this resource/api');
        return answer(call);
      });
    const all = ({ query }: Call, key: string, list: unknown[]) => {
      assert.equal(query.get('customer'), 'my_customer');
      return google.page(query, key, list);
    };
    const [users, groups, security] = [
      'directory.user.readonly',
      'directory.group.readonly',
      'directory.user.security',
    ];

    on('GET', 'directory/v1/users', users, (call) => all(call, 'users', google.users));
    on('GET', 'directory/v1/users/*', users, ({ path }) => ({ json: this.user(path[0]) }));
    on('GET', 'directory/v1/users/*/tokens', security, ({ path }) => ({
      json: { items: this.tokens.filter(({ userKey }) => userKey === this.user(path[0]).id) },
    }));
    on('POST', 'directory/v1/users/*/signOut', security, ({ path }) => {
      this.signedOut.push(this.user(path[0]).primaryEmail);
      return { status: 204 };
    });
    on('GET', 'directory/v1/groups', groups, (call) =>
      all(
        call,
        'groups',
        this.groups.map(({ id, email, name, aliases }) => ({ id, email, name, aliases })),
      ),
    );
    on('GET', 'directory/v1/groups/*', groups, ({ path }) => ({ json: { id: this.group(path[0]).id } }));
    on('GET', 'directory/v1/groups/*/members', groups, ({ path, query }) => {
      const members = this.group(path[0]).members.map((email) => ({ id: this.user(email).id, email, type: 'USER' }));
      return google.page(query, 'members', members);
    });
    on('GET', 'reports/v1/activity/users/*/applications/*', 'reports.audit.readonly', (call) => this.report(call));
  }

  /** All have the same qualifier, as many real records do. */
  log(
    applicationName: string,
    time: number,
    email: string,
    name: string,
    values: Record<string, string | boolean> = {},
  ) {
    const parameters = Object.entries(values).map(([name, value]) =>
      typeof value === 'string' ? { name, value } : { name, boolValue: value },
    );
    this.activities.push({
      id: { time: new Date(time).toISOString(), uniqueQualifier: '722534617001', applicationName },
      actor: { email },
      ipAddress: '203.0.113.10',
      networkInfo: { regionCode: 'NL' },
      events: [{ name, parameters }],
    });
  }

  private user(key = '') {
    if (/@(?!acme\.example$)/.test(key))
      throw new Refusal(403, 'forbidden', 'Not Authorized to access this resource/api');
    return found(
      this.google.users.find(({ id, primaryEmail, aliases = [] }) => [id, primaryEmail, ...aliases].includes(key)),
    );
  }

  private group(key = '') {
    return found(this.groups.find(({ id, email }) => [id, email].includes(key)));
  }

  private report({ path: [user, application], query }: Call) {
    const start = Date.parse(query.get('startTime') ?? new Date(Date.now() - 180 * DAY).toISOString());
    const end = Date.parse(query.get('endTime') ?? new Date().toISOString());
    assert.ok(start < end && start <= Date.now(), 'the period is empty or still to come');
    const items = this.activities
      .filter(
        ({ id }) => id.applicationName === application && Date.parse(id.time) >= start && Date.parse(id.time) <= end,
      )
      .filter(({ actor }) => user === 'all' || actor.email === this.user(user).primaryEmail)
      .filter(({ events }) => events.some(({ name }) => name === (query.get('eventName') ?? name)))
      .sort((one, other) => other.id.time.localeCompare(one.id.time));
    return this.google.page(query, 'items', items);
  }
}
