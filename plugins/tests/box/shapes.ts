// Files, folders and collaborations as Box writes them.
import { createHash } from 'node:crypto';
import { select, type Call } from './call.ts';
import { miniUser, timeOf, type Collaboration, type Item, type Json } from './enterprise.ts';

const ROOT = { type: 'folder', id: '0', name: 'All Files' };

export function mini({ type, id, name, etag, version, content }: Item): Json {
  const sha1 = createHash('sha1').update(content).digest('hex');
  const ofFile = type === 'file' && { sha1, file_version: { type: 'file_version', id: version, sha1 } };
  return { type, id, name, etag: String(etag), ...ofFile };
}

function showLink({ box }: Call, { link }: Item) {
  if (!link) return null;
  return {
    url: `${box.origin}/s/${link.token}`,
    access: link.access,
    effective_access: link.effective,
    effective_permission: 'can_download',
    unshared_at: null,
    is_password_enabled: false,
    download_count: 2,
    preview_count: 5,
  };
}

export function show(call: Call, item: Item): Json {
  const { enterprise } = call.box;
  const lineage = enterprise.lineage(item);
  const visible = lineage.slice(1).filter((folder) => enterprise.canSee(call.user, folder));
  const path = [ROOT, ...visible.map(mini).reverse()];
  const standard = {
    size: item.content.length,
    created_at: timeOf(item.at),
    modified_at: timeOf(item.at),
    modified_by: miniUser(item.owner),
    owned_by: miniUser(item.owner),
    parent: path.at(-1),
    path_collection: { total_count: path.length, entries: path },
    shared_link: showLink(call, item),
  };
  return select(call, mini(item), standard, {
    is_externally_owned: !item.owner.isManaged,
    is_accessible_via_shared_link: lineage.some(({ link }) => link),
    has_collaborations: enterprise.collaborationsOver(item).length > 0,
    classification: item.classification ? { name: item.classification } : null,
    ...(item.type === 'file' && { version_number: '1', comment_count: 0, tags: [], lock: null }),
  });
}

/** Box hides the item, and the name, of a pending one. */
export function showCollaboration({ id, item, grantee, role, isPending }: Collaboration): Json {
  const accessible_by =
    'login' in grantee
      ? { ...miniUser(grantee), ...(isPending && { name: '' }) }
      : { type: 'group', id: grantee.id, name: grantee.name };
  const status = isPending ? 'pending' : 'accepted';
  return {
    type: 'collaboration',
    id,
    item: isPending ? null : mini(item),
    accessible_by,
    role,
    status,
    expires_at: null,
  };
}
