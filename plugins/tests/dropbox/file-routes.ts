// Listing, reading and writing files.
import assert from 'node:assert/strict';
import { cursorOf, find, metadataOf, PAGE, placeOf, RawReply, refuse, stateOf, tagged } from './call.ts';
import type { Call, Routes } from './call.ts';
import { nameOf, parentOf, tag, type Entry, type Namespace } from './team.ts';

/** First the `paths` that were there at the start, and then the team's changes from `seen` on. */
type Listing = { namespace: string; folder: string; isRecursive: boolean; paths: string[]; seen: number };

function beginListing(call: Call): Listing {
  const { dropbox, argument } = call;
  const byId = String(argument.path).startsWith('id:') ? find(call, argument.path) : undefined;
  const [namespace, folder] = byId ? [byId.namespace, byId.path] : placeOf(call, argument.path);
  if (folder && !dropbox.team.at(namespace, folder)) refuse('path', 'not_found');
  const listing = { namespace: namespace.id, folder, isRecursive: argument.recursive === true };
  return { ...listing, paths: [], seen: dropbox.team.changes.length };
}

function pathsIn({ namespace, folder, isRecursive }: Listing, all: { namespace: Namespace; path: string }[]): string[] {
  const isInside = (path: string) => (isRecursive ? path.startsWith(`${folder}/`) : parentOf(path) === folder);
  return all.filter((one) => one.namespace.id === namespace && isInside(one.path)).map(({ path }) => path);
}

function readOn(call: Call, listing: Listing) {
  const { team } = call.dropbox;
  const [namespace] = placeOf(call, `ns:${listing.namespace}`);
  const waiting = [...listing.paths, ...pathsIn(listing, team.changes.slice(listing.seen))];
  const entries = waiting.slice(0, PAGE).map((path) => {
    const entry = team.at(namespace, path);
    return entry
      ? tagged(call, entry)
      : tag('deleted', { name: path.split('/').at(-1), path_lower: path.toLowerCase() });
  });
  const cursor = cursorOf(call, { ...listing, paths: waiting.slice(PAGE), seen: team.changes.length });
  return { entries, cursor, has_more: waiting.length > PAGE };
}

/** The first page is empty. */
function listFolder(call: Call) {
  const listing = beginListing(call);
  if (listing.isRecursive && call.root?.isHuge) throw new RawReply({ status: 504, body: 'Gateway timeout' });
  const paths = pathsIn(listing, call.dropbox.team.entries);
  return { entries: [], cursor: cursorOf(call, { ...listing, paths }), has_more: true };
}

function download(call: Call, isExport: boolean) {
  const entry = find(call, call.argument.path);
  if (entry.download === 'restricted') refuse('path', 'restricted_content');
  if (entry.download === 'broken') return new RawReply({ status: 500, body: 'Internal error' });
  if (isExport !== (entry.download === 'export')) refuse(isExport ? 'non_exportable' : 'unsupported_file');
  const headers = { 'dropbox-api-result': JSON.stringify({ id: entry.id, rev: entry.rev }) };
  return new RawReply({ body: entry.content, headers, delivers: [nameOf(entry)] });
}

/** The admin may write only to what the team itself owns. */
export function checkWriter({ isAdmin }: Call, { type }: Namespace): void {
  assert.ok(!isAdmin || type === 'team_folder', 'Select-Admin cannot write to a member’s content');
}

function writable(call: Call, given: unknown, field: string): Entry {
  const entry = find(call, given, field);
  checkWriter(call, entry.namespace);
  return entry;
}

function destination(call: Call, given: unknown): [Namespace, string] {
  const [namespace, path] = placeOf(call, given);
  checkWriter(call, namespace);
  return [namespace, path];
}

function remove(call: Call) {
  const [{ team }, entry] = [call.dropbox, writable(call, call.argument.path, 'path_lookup')];
  if (call.argument.parent_rev !== entry.rev) refuse('path_write', 'conflict', 'file');
  team.deleted.push(...team.remove(entry));
  return { metadata: tagged(call, entry) };
}

function move(call: Call) {
  const [{ team }, entry] = [call.dropbox, writable(call, call.argument.from_path, 'from_lookup')];
  const [namespace, path] = destination(call, call.argument.to_path);
  team.move(entry, namespace, team.at(namespace, path) ? path.replace(/(\.\w+)?$/, ' (1)$1') : path);
  return { metadata: tagged(call, entry) };
}

function revisions(call: Call): Entry[] {
  const [namespace, path] = placeOf(call, call.argument.path);
  const found = call.dropbox.team.deleted.filter((one) => one.namespace === namespace && one.path === path);
  return found.length > 0 ? found.reverse() : refuse('path', 'not_found');
}

function restore(call: Call) {
  const { team } = call.dropbox;
  assert.ok(!team.at(...destination(call, call.argument.path)), 'the restore overwrites another file');
  const entry = revisions(call).find(({ rev }) => rev === call.argument.rev) ?? refuse('invalid_revision');
  team.deleted = team.deleted.filter((one) => one !== entry);
  return metadataOf(call, team.put(entry));
}

function upload(call: Call) {
  const [{ team }, [namespace, path]] = [call.dropbox, destination(call, call.argument.path)];
  assert.ok(!team.at(namespace, path), 'the upload meets another file');
  return metadataOf(call, team.create(path, { namespace, content: call.body }));
}

const [METADATA, READ, WRITE] = ['files.metadata.read', 'files.content.read', 'files.content.write'];

export const FILE_ROUTES: Routes = {
  'files/list_folder': [METADATA, listFolder],
  'files/list_folder/continue': [
    METADATA,
    (call) =>
      readOn(
        call,
        stateOf<Listing>(call, () => refuse('reset')),
      ),
  ],
  'files/list_folder/get_latest_cursor': [METADATA, (call) => ({ cursor: cursorOf(call, beginListing(call)) })],
  'files/get_metadata': [METADATA, (call) => tagged(call, find(call, call.argument.path))],
  'files/list_revisions': [
    METADATA,
    (call) => ({ is_deleted: true, has_more: false, entries: revisions(call).map((one) => metadataOf(call, one)) }),
  ],
  'files/download': [READ, (call) => download(call, false)],
  'files/export': [READ, (call) => download(call, true)],
  'files/delete_v2': [WRITE, remove],
  'files/move_v2': [WRITE, move],
  'files/restore': [WRITE, restore],
  'files/upload': [WRITE, upload],
};
