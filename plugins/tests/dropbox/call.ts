// What the stand-in's routes are given, and how they find things, page and refuse.
import { createHash } from 'node:crypto';
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import type { DropboxStandIn } from './stand-in.ts';
import { homeOf, nameOf, tag, timeOf, type Entry, type Json, type Namespace, type Person } from './team.ts';

export const PAGE = 3;
const BLOCK = 4 * 1024 * 1024;

export interface Call {
  dropbox: DropboxStandIn;
  argument: Json;
  /** Whom the header selects; the admin for a call about the team. */
  person: Person;
  isAdmin: boolean;
  root?: Namespace;
  body: Buffer;
}

/** By the route's path: the scope that it needs, and its result. */
export type Routes = Record<string, [scope: string, answer: (call: Call) => unknown]>;

/** Thrown, or returned for a download. */
export class RawReply extends Error {
  readonly reply: Reply;

  constructor(reply: Reply) {
    super(`status ${reply.status}`);
    this.reply = reply;
  }
}

export const refusal = (error: Json, status = 409): Reply => ({
  status,
  json: { error_summary: 'refused/...', error },
});

/** Each tag holds the next. */
export function refuse(...tags: string[]): never {
  const nest = ([first = '', ...rest]: string[]): Json => tag(first, rest.length > 0 ? { [first]: nest(rest) } : {});
  throw new RawReply(refusal(nest(tags)));
}

export function cursorOf({ dropbox }: Call, state: Json): string {
  return Buffer.from(JSON.stringify({ ...state, era: dropbox.era })).toString('base64url');
}

/** `dead` refuses a cursor of an earlier era. */
export function stateOf<State>({ dropbox, argument }: Call, dead: (state: State) => never): State {
  const state = JSON.parse(Buffer.from(String(argument.cursor), 'base64url').toString()) as State & { era: number };
  return state.era === dropbox.era ? state : dead(state);
}

/** `list` gets the first call's argument, on every page. */
export function paged<T>(call: Call, list: (argument: Json) => T[], dead = 'invalid_cursor') {
  const first = { argument: call.argument, start: 0 };
  const { argument, start } = call.argument.cursor ? stateOf<typeof first>(call, () => refuse(dead)) : first;
  const [all, end] = [list(argument), start + PAGE];
  return { some: all.slice(start, end), cursor: cursorOf(call, { argument, start: end }), has_more: end < all.length };
}

function mayReach({ person, isAdmin }: Call, namespace: Namespace): boolean {
  return isAdmin || namespace.members.some((share) => share.person.email === person.email);
}

export function placeOf(call: Call, given: unknown): [Namespace, string] {
  const [, id, path = ''] = /^(?:ns:(\d+))?(.*)$/s.exec(String(given)) ?? [];
  const namespace = id ? call.dropbox.team.namespaces.find((one) => one.id === id) : (call.root ?? homeOf(call.person));
  return namespace && mayReach(call, namespace) ? [namespace, path] : refuse('path', 'not_found');
}

export function lookUp(call: Call, given: unknown): Entry | undefined {
  const [{ team }, path] = [call.dropbox, String(given)];
  if (!/^(id|rev):/.test(path)) return team.at(...placeOf(call, path));
  const entry = team.entries.find(({ id, rev }) => id === path || `rev:${rev}` === path);
  return entry && mayReach(call, entry.namespace) ? entry : undefined;
}

export const find = (call: Call, given: unknown, field = 'path') => lookUp(call, given) ?? refuse(field, 'not_found');

function contentHash(content: Buffer): string {
  const whole = createHash('sha256');
  for (let at = 0; at < content.length; at += BLOCK) {
    whole.update(
      createHash('sha256')
        .update(content.subarray(at, at + BLOCK))
        .digest(),
    );
  }
  return whole.digest('hex');
}

export function revisionOf({ at, rev, content }: Entry): Json {
  return { client_modified: timeOf(at), server_modified: timeOf(at), rev, size: content?.length };
}

/** It has no path unless it is under the call's root. */
export function metadataOf(call: Call, entry: Entry): Json {
  const { id, path, namespace, content, download } = entry;
  const isMounted = namespace === (call.root ?? call.person.home);
  const isShared = namespace.type !== 'team_member_folder';
  return {
    id,
    name: nameOf(entry),
    ...(isMounted && { path_lower: path.toLowerCase(), path_display: path }),
    ...(isShared && { sharing_info: { read_only: false, parent_shared_folder_id: namespace.id } }),
    ...(content && {
      ...revisionOf(entry),
      content_hash: contentHash(content),
      is_downloadable: download !== 'export',
    }),
  };
}

export const tagged = (call: Call, entry: Entry) => tag(entry.content ? 'file' : 'folder', metadataOf(call, entry));
