// Files, folders and collaborations, as the user whom the app acts for sees them.
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import { byEither, byMarker, refuse, type Call, type Routes } from './call.ts';
import { miniUser, type Item } from './enterprise.ts';
import { mini, show, showCollaboration } from './shapes.ts';

const WRITE = 'root_readwrite';

interface Placing {
  name?: string;
  parent?: { id: string };
}

function find({ box: { enterprise }, user }: Call, type: string, id: string): Item {
  const item = enterprise.items.find((one) => one.type === type && one.id === id);
  return item && enterprise.canSee(user, item) ? item : refuse(404, 'not_found');
}

function active(call: Call, type: string, id = call.id): Item {
  const item = find(call, type, id);
  return call.box.enterprise.lineage(item).some(({ isTrashed }) => isTrashed) ? refuse(404, 'trashed') : item;
}

const folderOf = (call: Call, id: string) => (id === '0' ? undefined : active(call, 'folder', id));

/** A user's root also has what others share with them. */
function childrenOf({ box: { enterprise }, user }: Call, folder?: Item): Item[] {
  const sees = (item?: Item) => item && enterprise.canSee(user, item);
  const isInside = (item: Item) => (folder ? item.parent === folder : sees(item) && !sees(item.parent));
  return enterprise.items.filter((item) => !item.isTrashed && isInside(item));
}

/** Where the request would put an item, and under what name. */
function place(call: Call, { name: asked, parent: to }: Placing, item?: Item) {
  const [name, parent] = [asked ?? item?.name ?? '', to ? folderOf(call, to.id) : item?.parent];
  const holder = childrenOf(call, parent).find((other) => other !== item && other.name === name);
  if (holder) refuse(409, 'item_name_in_use', { conflicts: holder.type === 'folder' ? [mini(holder)] : mini(holder) });
  return { name, parent, owner: parent?.owner ?? call.user };
}

function download(call: Call): Reply {
  const [{ box, query }, file] = [call, active(call, 'file')];
  if (file.download === 'blocked') refuse(403, 'forbidden_by_policy');
  if (file.download === 'broken') refuse(500, 'internal_server_error');
  if (file.download === 'not_ready') {
    file.download = undefined;
    return { status: 202, headers: { 'retry-after': '1' } };
  }
  if (query.get('version') !== file.version) refuse(404, 'not_found');
  box.enterprise.logItem('DOWNLOAD', file);
  return { status: 302, headers: { location: `${box.downloads}/d/${file.id}` } };
}

function updateFile(call: Call): Reply {
  const [{ box, body }, file] = [call, active(call, 'file')];
  if (body.shared_link === null) box.enterprise.update('UNSHARE', file, { link: undefined });
  if (body.parent) box.enterprise.update('MOVE', file, place(call, body, file));
  return { json: show(call, file) };
}

function trash(call: Call): Reply {
  const file = active(call, 'file');
  if (call.header('if-match') !== String(file.etag)) refuse(412, 'precondition_failed');
  call.box.enterprise.update('DELETE', file, { isTrashed: true });
  return { status: 204 };
}

function untrash(call: Call): Reply {
  const file = find(call, 'file', call.id);
  if (!file.isTrashed) refuse(404, 'not_trashed');
  call.box.enterprise.update('UNDELETE', file, { ...place(call, call.body, file), isTrashed: false });
  const more = { sequence_id: '1', description: '', item_status: 'active' };
  return { status: 201, json: { ...show(call, file), ...more } };
}

function create(call: Call, type: Item['type'], placing: Placing, content: Buffer = Buffer.alloc(0)) {
  const { name, ...where } = place(call, placing);
  return show(call, call.box.enterprise.create(type, name, { ...where, content }));
}

function upload(call: Call): Reply {
  const file = create(call, 'file', call.body.attributes as Placing, Buffer.from(String(call.body.file), 'latin1'));
  return { status: 201, json: { total_count: 1, entries: [file] } };
}

function invite(call: Call): Reply {
  const { enterprise } = call.box;
  const { item, accessible_by, role } = call.body as { item: Item; accessible_by: { id: string }; role: string };
  const file = active(call, item.type, item.id);
  const grantee = [...enterprise.users, ...enterprise.groups].find(({ id }) => id === accessible_by.id);
  if (!['editor', 'viewer'].includes(role) || !grantee) refuse(400, 'bad_request');
  if (enterprise.collaborations.some((one) => one.item === file && one.grantee === grantee)) {
    refuse(400, 'user_already_collaborator');
  }
  return { status: 201, json: showCollaboration(enterprise.invite(file, grantee, role)) };
}

function uninvite({ box: { enterprise }, id, user }: Call): Reply {
  const found = enterprise.collaborations.find((one) => one.id === id && one.item.owner === user);
  if (!found) refuse(404, 'not_found');
  enterprise.collaborations = enterprise.collaborations.filter((one) => one !== found);
  enterprise.logItem('COLLABORATION_REMOVE', found.item);
  return { status: 204 };
}

function sharedItem(call: Call): Reply {
  const address = call.header('boxapi').replace('shared_link=', '');
  const item = call.box.enterprise.items.find(({ link }) => link && address === `${call.box.origin}/s/${link.token}`);
  return { json: show(call, item ?? refuse(404, 'not_found')) };
}

function readFolder(call: Call): Reply {
  const folder = folderOf(call, call.id);
  const root = { type: 'folder', id: '0', name: 'All Files', owned_by: miniUser(call.user) };
  return { json: folder ? show(call, folder) : root };
}

function listFolder(call: Call): Reply {
  const entries = childrenOf(call, folderOf(call, call.id)).map((item) => show(call, item));
  return byEither(call, entries);
}

/** A folder's list has what it inherits, and a file's does not. */
function listCollaborations(call: Call, type: Item['type']): Reply {
  const item = active(call, type);
  const rows = call.box.enterprise.collaborationsOver(item).filter((one) => type === 'folder' || one.item === item);
  return byMarker(call, rows.map(showCollaboration));
}

export const ITEM_ROUTES: Routes = {
  'GET /folders/{folder_id}': ['', readFolder],
  'GET /folders/{folder_id}/items': ['', listFolder],
  'GET /folders/{folder_id}/collaborations': ['', (call) => listCollaborations(call, 'folder')],
  'POST /folders': [WRITE, (call) => ({ status: 201, json: create(call, 'folder', call.body) })],
  'OPTIONS /files/content': [WRITE, ({ box }) => ({ json: { upload_url: `${box.origin}/api/2.0/files/content` } })],
  'POST /files/content': [WRITE, upload],
  'GET /files/{file_id}': ['', (call) => ({ json: show(call, active(call, 'file')) })],
  'GET /files/{file_id}/content': [WRITE, download],
  'GET /files/{file_id}/collaborations': ['', (call) => listCollaborations(call, 'file')],
  'PUT /files/{file_id}': [WRITE, updateFile],
  'DELETE /files/{file_id}': [WRITE, trash],
  'POST /files/{file_id}': [WRITE, untrash],
  'POST /collaborations': [WRITE, invite],
  'DELETE /collaborations/{collaboration_id}': [WRITE, uninvite],
  'GET /shared_items': ['', sharedItem],
};
