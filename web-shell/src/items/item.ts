import { unwrap, type Api } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenantQuery } from '../tenant/context';

/** A file or a chat message. A file that is in no drive or chat has no `exposure`. */
export type Item = Schemas['FileProfile'] | Schemas['MessageProfile'];
export type ItemType = 'file' | 'message';
export type Hold = Schemas['Hold'];

export const HOLDS: Record<Hold, { state: string; done: string }> = {
  quarantine: { state: 'In quarantine', done: 'Quarantined' },
  vault: { state: 'In the vault', done: 'Moved to the vault' },
  tombstone: { state: 'Replaced by a notice', done: 'Replaced by a notice' },
};

// Its sharing changes, and policies act on it, with nobody at the screen.
const FOLLOWING = { live: true, pollWhile: (item: Item) => item.entity_security_result === 'pending' };

export function useFile(entity_id: string) {
  const params = { path: { app: 'common' }, query: { entity_id } };
  return useTenantQuery<Schemas['FileProfile']>(
    ['file', entity_id],
    (api) => unwrap(api.GET('/api/v1/sql_queries/{app}/entity/file', { params })),
    FOLLOWING,
  );
}

export function useMessage(id: string) {
  return useTenantQuery<Schemas['MessageProfile']>(['message', id], (api) => readMessage(api, id), FOLLOWING);
}

export async function readMessage(api: Api, id: string) {
  const profile = await unwrap(api.GET('/api/v1/entity/{type}/{id}', { params: { path: { type: 'message', id } } }));
  if (profile.entity_type !== 'message') throw new Error('This is no chat message.');
  return profile;
}
