import assert from 'node:assert/strict';
import { eventually } from '../../../plugin-sdk/conformance/portal.ts';
import { connect, file, scene, sync, table } from './scene.ts';
import { ADMIN, BOT, DANA } from './workspace.ts';

const READING = 'channels:read channels:history channels:join groups:read groups:history files:read users:read';
const SCOPES = [...READING.split(' '), 'users:read.email'];
const hoursAgo = (hours: number) => Math.floor(Date.now() / 1000) - hours * 3600;

scene('the connection test names what is missing', async (slack, portal) => {
  const connectWith = async (scopes: string[], user: string) => {
    const tokens = { bot_token: slack.issue(BOT, scopes), admin_token: slack.issue(user, ['files:write']) };
    return portal.connect('slack', slack.form('tokens', tokens));
  };
  await assert.rejects(connectWith(READING.split(' '), ADMIN), /lacks these scopes: users:read\.email/);

  const { actions, warnings } = await connectWith(SCOPES, ADMIN);
  assert.deepEqual(actions, ['remove_link']);
  for (const gap of [
    /Messages.*chat:write/,
    /Files.*bot's.*files:write/,
    /groups.*usergroups:read/,
    /Sign-ins.*admin/,
  ]) {
    assert.match(warnings.join('\n'), gap);
  }
  await sync();

  await portal.useNewTenant();
  const ordinary = await connectWith(SCOPES, DANA);
  assert.deepEqual(ordinary.actions, []);
  assert.match(ordinary.warnings.join('\n'), /dana is no admin/);
});

scene('a read-only install on a free plan asks for no writing, and syncs what it can', async (slack, portal) => {
  slack.workspace.isPaid = false;
  slack.workspace.upload('notes.txt', 'Notes.');
  const { actions, warnings } = await connect(slack, slack.form('oauth_read_only'));
  assert.deepEqual(actions, []);
  assert.match(warnings.join('\n'), /Sign-ins are not read.*paid plan/);
  assert.doesNotMatch(JSON.stringify([...slack.tokens.values()]), /write/);
  await assert.rejects(portal.act((await file('notes.txt')).entityId, 'quarantine'), /409/);
});

scene('users and groups follow the workspace, past empty pages', async (slack, portal) => {
  slack.hasEmptyPages = true;
  await connect(slack);
  const accounts = ['dana@acme.example', 'gil@agency.example', 'lee@acme.example', 'sam@acme.example'];
  const known = (await table('user', 'email')).flat();
  assert.deepEqual(
    accounts.map((address) => known.includes(address)),
    [true, false, true, true],
    'a guest is not staff',
  );
  const finance = async () => (await portal.rows('group', ['members'], { name: 'Finance' }))[0]?.members;
  assert.deepEqual(await finance(), ['Dana Reed', 'Sam Admin']);
  slack.workspace.groups[0]?.users.pop();
  await sync();
  assert.deepEqual(await finance(), ['Sam Admin']);
});

scene('running totals replace each other, and apps come and go', async (slack) => {
  const login = (host: number, hours: number) => ({
    ...{ user_id: DANA, username: 'dana', ip: `192.0.2.${host}`, user_agent: 'Slack/4', country: 'GB', count: 1 },
    ...{ date_first: hoursAgo(2000), date_last: hoursAgo(hours) },
  });
  const app = (app_id: string, change_type: string, scope: string, hours: number) => ({
    ...{ app_id, app_type: `App ${app_id}`, change_type, scope },
    ...{ user_id: DANA, user_name: 'dana', date: String(hoursAgo(hours)) },
  });
  const { workspace } = slack;
  workspace.logins = [login(1, 5), login(2, 6), login(3, 1000), login(4, 7)];
  workspace.appLog = [
    app('A1', 'expanded', 'files:read', 2),
    app('A2', 'removed', '', 3),
    app('A2', 'added', 'admin', 4),
    app('A1', 'added', 'chat:write', 5),
  ];
  await connect(slack);
  const grants = () => table('oauth_grant', 'app_name', 'user', 'scopes', 'is_revoked');
  assert.deepEqual(await grants(), [['App A1', 'dana@acme.example', 'chat:write files:read', false]]);

  workspace.logins[3] = { ...login(4, 0), count: 9 };
  workspace.appLog.unshift(app('A1', 'removed', '', 0));
  await sync();
  assert.deepEqual(await table('login', 'ip_address', 'user', 'country', 'count'), [
    ['192.0.2.1', 'dana@acme.example', 'GB', 1],
    ['192.0.2.2', 'dana@acme.example', 'GB', 1],
    ['192.0.2.4', 'dana@acme.example', 'GB', 9],
  ]);
  assert.equal((await grants())[0]?.[3], true);
});

scene('the audit log gives failed sign-ins and file events, with a token of its own', async (slack, portal) => {
  const { id } = slack.workspace.upload('plan.txt', 'A plan.');
  const actions = ['user_login_failed', 'user_login', 'file_downloaded', 'user_login_failed', 'file_uploaded'];
  slack.workspace.auditLog = actions.map((action, at) => ({
    ...{ id: `entry-${at}`, action, date_create: hoursAgo(at + 0.5), entity: { file: { id } } },
    ...{ actor: { user: { id: DANA, email: 'dana@acme.example' } }, context: { ip_address: '203.0.113.9' } },
  }));
  const form = (scopes: string[]) =>
    slack.form('oauth', { reads_audit_log: true, audit_token: slack.issue(ADMIN, scopes) });
  await connect(slack, form(['auditlogs:read']));
  await sync();
  const failure = ['dana@acme.example', false, '203.0.113.9'];
  assert.deepEqual(await table('login', 'user', 'is_success', 'ip_address'), [failure, failure]);
  assert.deepEqual(await table('file_event', 'file_name', 'description'), [
    ['plan.txt', 'Downloaded it'],
    ['plan.txt', 'Uploaded it'],
  ]);

  await portal.useNewTenant();
  assert.match((await portal.connect('slack', form([]))).warnings.join(), /auditlogs:read/);
});

scene('a revoked token raises an event', async (slack, portal) => {
  await connect(slack);
  for (const token of slack.tokens.values()) token.fault = 'token_revoked';
  await portal.startSync('slack');
  await eventually(async () => {
    const [event] = await portal.rows('event', ['summary'], { event_type: 'connection' });
    assert.match(String(event?.summary), /token_revoked/);
  });
});
