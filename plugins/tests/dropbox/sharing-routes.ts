// Members and links of files.
import assert from 'node:assert/strict';
import { find, lookUp, paged, placeOf, refuse, revisionOf, type Call, type Routes } from './call.ts';
import { checkWriter } from './file-routes.ts';
import { GROUP, nameOf, tag, timeOf, type Entry, type Json, type Share } from './team.ts';

const fileOf = (call: Call, given: unknown) => lookUp(call, given) ?? refuse('access_error', 'invalid_file');

function showMember({ person, role }: Share, is_inherited: boolean): Json {
  const { account, email, name, member } = person;
  const user = { account_id: account, email, display_name: name, same_team: Boolean(member), team_member_id: member };
  return { access_type: tag(role), is_inherited, user };
}

function listMembers(call: Call) {
  const { some, cursor, has_more } = paged(call, ({ file }) => {
    const { namespace, members, invitees = [] } = fileOf(call, file);
    const inherited = namespace.members.map((share) => showMember(share, namespace.type !== 'team_member_folder'));
    const group = { ...GROUP, group_type: tag('user_managed'), is_member: false, is_owner: false, same_team: true };
    if (namespace.type === 'team_folder') inherited.push({ access_type: tag('editor'), is_inherited: true, group });
    const invited = invitees.map((email): Json => ({ access_type: tag('viewer'), invitee: tag('email', { email }) }));
    return [...inherited, ...members.map((share) => showMember(share, false)), ...invited];
  });
  const [users, groups, invitees] = ['user', 'group', 'invitee'].map((kind) => some.filter((one) => kind in one));
  return { users, groups, invitees, ...(has_more && { cursor }) };
}

function showLink(entry: Entry, { url, visibility }: Entry['links'][number]): Json {
  const allowed = ['can_revoke', 'can_set_expiry', 'can_remove_expiry', 'allow_download', 'allow_comments'];
  const denied = ['can_allow_download', 'can_disallow_download', 'team_restricts_comments'];
  const flags = Object.fromEntries([...allowed, ...denied].map((flag) => [flag, allowed.includes(flag)]));
  const link_permissions = { ...flags, resolved_visibility: tag(visibility), visibility_policies: [] };
  const link = { url, id: entry.id, name: nameOf(entry), link_permissions };
  return entry.content ? tag('file', { ...link, ...revisionOf(entry) }) : tag('folder', link);
}

/** Only those that the selected member has made. */
function listLinks(call: Call) {
  const own = (entry: Entry) =>
    entry.links.filter(({ maker }) => maker === call.person).map((it) => showLink(entry, it));
  const lineage = call.dropbox.team.lineage(find(call, call.argument.path));
  const { some, cursor, has_more } = paged(call, () => lineage.flatMap(own), 'reset');
  return { links: some, cursor, has_more };
}

function linkOf({ dropbox, argument }: Call) {
  const all = dropbox.team.entries.flatMap((entry) => entry.links.map((link) => ({ entry, link })));
  return all.find(({ link }) => link.url === argument.url) ?? refuse('shared_link_not_found');
}

function revokeLink(call: Call) {
  const { entry, link } = linkOf(call);
  if (link.maker !== call.person) refuse('shared_link_access_denied');
  call.dropbox.team.unlink(entry, link.url);
  return null;
}

function readLink(call: Call) {
  assert.ok(!call.isAdmin, 'this route has no admin mode');
  const { entry, link } = linkOf(call);
  return showLink(entry, link);
}

function removeMember(call: Call) {
  const [entry, { dropbox_id, email }] = [fileOf(call, call.argument.file), call.argument.member as Json];
  checkWriter(call, entry.namespace);
  const isMember = entry.members.some(({ person }) => person.account === dropbox_id);
  if (!isMember && !entry.invitees?.includes(String(email))) refuse('no_explicit_access');
  entry.invitees = entry.invitees?.filter((invitee) => invitee !== email);
  entry.members = entry.members.filter(({ person }) => person.account !== dropbox_id);
  call.dropbox.team.logEntry('shared_content_remove_member', entry);
  return tag('success');
}

function addMembers(call: Call) {
  const [{ team }, entry, level] = [call.dropbox, fileOf(call, call.argument.file), call.argument.access_level as Json];
  checkWriter(call, entry.namespace);
  return (call.argument.members as Json[]).map((member) => {
    const person = [...team.members, team.robin].find(({ account }) => account === member.dropbox_id);
    team.admit(entry, person ?? assert.fail('nobody has that id'), String(level['.tag']));
    return { member, result: tag('success', { success: level }) };
  });
}

function readFolder(call: Call) {
  const [{ id, name, type }] = placeOf(call, `ns:${String(call.argument.shared_folder_id)}`);
  return {
    name,
    shared_folder_id: id,
    access_type: tag('editor'),
    is_inside_team_folder: false,
    is_team_folder: type === 'team_folder',
    owner_team: { id: 'dbtid:1', name: 'Acme' },
    policy: { acl_update_policy: tag('owner'), shared_link_policy: tag('anyone') },
    preview_url: `${call.dropbox.origin}/scl/fo/${id}`,
    time_invited: timeOf(new Date(0)),
  };
}

export const SHARING_ROUTES: Routes = {
  'sharing/list_file_members': ['sharing.read', listMembers],
  'sharing/list_file_members/continue': ['sharing.read', listMembers],
  'sharing/list_shared_links': ['sharing.read', listLinks],
  'sharing/get_shared_link_metadata': ['sharing.read', readLink],
  'sharing/get_folder_metadata': ['sharing.read', readFolder],
  'sharing/revoke_shared_link': ['sharing.write', revokeLink],
  'sharing/remove_file_member_2': ['sharing.write', removeMember],
  'sharing/add_file_member': ['sharing.write', addMembers],
};
