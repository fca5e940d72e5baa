// Users, groups and events, which only the service account may ask for.
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import { byEither, byOffset, PAGE, refuse, select, type Call, type Routes } from './call.ts';
import { miniUser, type User } from './enterprise.ts';

/** Odd numbers this large do not survive being read as a double. */
const FIRST_POSITION = 1152922976252290817n;

const managed = ({ box }: Call) => box.enterprise.users.filter((user) => user.isManaged);
const userOf = (call: Call) => managed(call).find(({ id }) => id === call.id) ?? refuse(404, 'not_found');
const groupOf = ({ box, id }: Call) => box.enterprise.groups.find((one) => one.id === id) ?? refuse(404, 'not_found');

function showUser(call: Call, user: User) {
  const extra = { role: 'user', enterprise: { type: 'enterprise', id: '42', name: 'Acme' } };
  return select(call, miniUser(user), { status: user.isInactive ? 'inactive' : 'active' }, extra);
}

function history({ box, query }: Call): Reply {
  const after = new Date(query.get('created_after') ?? 0);
  const before = new Date(query.get('created_before') ?? Date.now());
  const all = box.enterprise.events.filter(({ at }) => at >= after && at <= before);
  const start = Number(query.get('stream_position'));
  const entries = all.slice(start, start + PAGE).map(({ json }) => json);
  return { json: { chunk_size: entries.length, next_stream_position: String(start + entries.length), entries } };
}

/** Each page is in reverse, and repeats one event. */
function live({ box, query }: Call): Reply {
  const [{ events }, asked] = [box.enterprise, query.get('stream_position') ?? ''];
  const first = FIRST_POSITION + BigInt(box.era) * 1_000_000n;
  const start = asked === 'now' ? events.length : Number(BigInt(asked) - first);
  if (start < 0 || start > events.length) refuse(400, 'invalid_stream_position');
  const fresh = events.slice(start, start + PAGE - 1);
  const shown = fresh.filter(({ json }) => json.event_type !== 'WITHHELD').map(({ json }) => json);
  const entries = [...shown.toReversed(), ...shown.slice(0, 1)];
  const rest = JSON.stringify({ chunk_size: entries.length, entries }).slice(1);
  const body = `{"next_stream_position":${first + BigInt(start + fresh.length)},${rest}`;
  return { body, headers: { 'content-type': 'application/json' } };
}

export const ADMIN_ROUTES: Routes = {
  'GET /users/me': ['', (call) => ({ json: showUser(call, call.user) })],
  'GET /users': [
    'manage_managed_users',
    (call) => {
      const found = managed(call).filter(({ login }) => login.startsWith(call.query.get('filter_term') ?? ''));
      return byEither(
        call,
        found.map((user) => showUser(call, user)),
      );
    },
  ],
  'GET /users/{user_id}': ['manage_managed_users', (call) => ({ json: showUser(call, userOf(call)) })],
  'GET /users/{user_id}/email_aliases': [
    'manage_managed_users',
    (call) => {
      const alias = (email: string, is_confirmed = true) => ({ type: 'email_alias', id: '1', email, is_confirmed });
      const entries = [
        ...(userOf(call).aliases ?? []).map((email) => alias(email)),
        alias('claim@other.example', false),
      ];
      return { json: { total_count: entries.length, entries } };
    },
  ],
  'POST /users/terminate_sessions': [
    'manage_managed_users',
    ({ box, body }) => {
      box.signedOut.push(...(body.user_logins as string[]));
      return { status: 202, json: { message: 'Request is successful' } };
    },
  ],
  'GET /groups': [
    'manage_groups',
    (call) =>
      byOffset(
        call,
        call.box.enterprise.groups.map(({ id, name }) => ({ type: 'group', id, name })),
      ),
  ],
  'GET /groups/{group_id}': [
    'manage_groups',
    (call) => ({ json: { type: 'group', id: call.id, name: groupOf(call).name } }),
  ],
  'GET /groups/{group_id}/memberships': [
    'manage_groups',
    (call) =>
      byOffset(
        call,
        groupOf(call).members.map((user) => ({ type: 'group_membership', id: user.id, user: miniUser(user) })),
      ),
  ],
  'GET /events': [
    'manage_enterprise_properties',
    (call) => (call.query.get('stream_type') === 'admin_logs' ? history(call) : live(call)),
  ],
};
