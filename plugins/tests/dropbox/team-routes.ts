// The team's members, groups, namespaces, linked apps, sessions and log.
import { cursorOf, PAGE, paged, RawReply, refusal, stateOf, type Call, type Routes } from './call.ts';
import { GROUP, homeOf, tag, timeOf, type Json, type Person } from './team.ts';

const POLICIES = {
  emm_state: tag('disabled'),
  office_addin: tag('disabled'),
  suggest_members_policy: tag('disabled'),
  top_level_content_policy: tag('admin_only'),
  sharing: {
    shared_folder_member_policy: tag('anyone'),
    shared_folder_join_policy: tag('from_anyone'),
    shared_link_create_policy: tag('default_public'),
    group_creation_policy: tag('admins_only'),
    shared_folder_link_restriction_policy: tag('anyone'),
    enforce_link_password_policy: tag('optional'),
    default_link_expiration_days_policy: tag('none'),
    shared_link_default_permissions_policy: tag('view'),
  },
};

function basicProfile({ member, email, name, isSuspended }: Person): Json {
  const parts = ['given_name', 'surname', 'familiar_name', 'display_name', 'abbreviated_name'];
  return {
    team_member_id: member,
    email,
    email_verified: true,
    secondary_emails: [
      { email: email.replace('@', '.alias@'), is_verified: true },
      { email: 'claim@other.example', is_verified: false },
    ],
    status: tag(isSuspended ? 'suspended' : 'active'),
    name: Object.fromEntries(parts.map((part) => [part, name])),
    membership_type: tag('full'),
  };
}

function profile(person: Person): Json {
  const { id } = homeOf(person);
  return { ...basicProfile(person), groups: [GROUP.group_id], member_folder_id: id, root_folder_id: id };
}

/** A list's two routes, which give its entries under `key`. */
function list(routes: string[], scope: string, key: string, all: (call: Call) => Json[]): Routes {
  const answer = (call: Call) => {
    const { some, ...rest } = paged(call, () => all(call), key === 'apps' ? 'reset' : undefined);
    return { [key]: some, ...rest };
  };
  return Object.fromEntries(routes.map((route) => [`team/${route}`, [scope, answer]]));
}

type Reading = { category: string; since: number; seen: number; reached: string };

function readLog(call: Call, reading: Reading) {
  const { events } = call.dropbox.team;
  const end = Math.min(reading.seen + PAGE, events.length);
  // Filtering after paging leaves empty pages in the middle, as in the real log.
  const some = events
    .slice(reading.seen, end)
    .filter((it) => it.category === reading.category && +it.at >= reading.since);
  const reached = some.at(-1)?.json.timestamp ?? reading.reached;
  const cursor = cursorOf(call, { ...reading, seen: end, reached });
  return { events: some.map(({ json }) => json).reverse(), cursor, has_more: end < events.length };
}

function beginLog(call: Call) {
  const { category, time } = call.argument as { category: { '.tag': string }; time?: { start_time: string } };
  const since = new Date(time?.start_time ?? 0);
  return readLog(call, { category: category['.tag'], since: since.getTime(), seen: 0, reached: timeOf(since) });
}

function resetLog({ reached }: Reading): never {
  throw new RawReply(refusal(tag('reset', { reset: reached })));
}

function readMembers({ dropbox, argument }: Call) {
  const found = (argument.members as Json[]).map(({ team_member_id }) => {
    const person = dropbox.team.members.find(({ member }) => member === team_member_id);
    return person
      ? tag('member_info', { profile: profile(person) })
      : tag('id_not_found', { id_not_found: team_member_id });
  });
  return { members_info: found };
}

function endSessions({ dropbox, argument }: Call) {
  const sessions = argument.revoke_devices as Json[];
  dropbox.endedSessions.push(...sessions.map(({ session_id }) => session_id));
  return { revoke_devices_status: sessions.map(() => ({ success: true })) };
}

export const TEAM_ROUTES: Routes = {
  'team/get_info': [
    'team_info.read',
    () => ({ name: 'Acme', team_id: 'dbtid:1', num_licensed_users: 5, num_provisioned_users: 4, policies: POLICIES }),
  ],
  'team/token/get_authenticated_admin': ['team_info.read', (call) => ({ admin_profile: profile(call.person) })],
  'team/features/get_values': [
    'team_info.read',
    ({ dropbox }) => {
      const has_team_file_events = tag('enabled', { enabled: dropbox.hasFileEvents });
      return { values: [tag('has_team_file_events', { has_team_file_events })] };
    },
  ],
  ...list(['members/list_v2', 'members/list/continue_v2'], 'members.read', 'members', ({ dropbox }) =>
    dropbox.team.members.map((person) => ({ profile: profile(person) })),
  ),
  'team/members/get_info_v2': ['members.read', readMembers],
  ...list(['groups/list', 'groups/list/continue'], 'groups.read', 'groups', () => [GROUP]),
  ...list(['groups/members/list', 'groups/members/list/continue'], 'groups.read', 'members', ({ dropbox }) =>
    dropbox.team.members.map((person) => ({ profile: basicProfile(person), access_type: tag('member') })),
  ),
  ...list(['namespaces/list', 'namespaces/list/continue'], 'team_data.member', 'namespaces', ({ dropbox: { team } }) =>
    [...team.namespaces, homeOf(team.dana)].map(({ id, name, type }) => ({
      name,
      namespace_id: id,
      namespace_type: tag(type),
    })),
  ),
  ...list(['linked_apps/list_members_linked_apps'], 'sessions.list', 'apps', ({ dropbox }) =>
    dropbox.team.members.map((person) => ({
      team_member_id: person.member,
      linked_api_apps: dropbox.linkedApps.get(person) ?? [],
    })),
  ),
  'team/devices/list_member_devices': [
    'sessions.list',
    ({ argument }) => {
      const session_id = `web of ${String(argument.team_member_id)}`;
      return { active_web_sessions: [{ session_id, user_agent: 'Firefox', os: 'Linux', browser: 'Firefox' }] };
    },
  ],
  'team/devices/revoke_device_session_batch': ['sessions.modify', endSessions],
  'team_log/get_events': ['events.read', beginLog],
  'team_log/get_events/continue': ['events.read', (call) => readLog(call, stateOf(call, resetLog))],
};
