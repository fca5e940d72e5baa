// All that a panel may read. A panel names a route and nothing else, so it has no say in any URL. Each reply is
// rebuilt field by field, so that what the host's API gains later does not reach panels unasked.
import type { EntityRef, PanelRoutes } from '@postern/ui';
import { unwrap, type Api } from '../api/client';
import { readMessage } from '../items/item';
import type { Requester } from './bridge';
import { readParticulars } from './usePanels';

interface Scope {
  api: Api;
  app: string;
  tools: string[];
  entity?: EntityRef;
}

function atHand({ entity }: Scope) {
  if (!entity) throw new Error('This slot has no entity.');
  return entity;
}

const ROUTES: { [Route in keyof PanelRoutes]: (scope: Scope) => Promise<PanelRoutes[Route]> } = {
  async app({ api, app }) {
    const details = await unwrap(api.GET('/api/v1/apps/{app}', { params: { path: { app } } }));
    const connections = details.connections.map(({ id, label, health, last_sync_at = null, streams }) => ({
      id,
      label,
      health,
      last_sync_at,
      streams: streams.map(({ id, label, synced_items, remaining_items, last_sync_at = null, error = null }) => ({
        id,
        label,
        fetched: synced_items,
        remaining: remaining_items,
        last_sync_at,
        error,
      })),
    }));
    return { state: details.app.state, connections };
  },

  async 'app/log'({ api, app }) {
    const { entries } = await unwrap(api.GET('/api/v1/apps/{app}/log', { params: { path: { app } } }));
    return entries.map(({ at, level, message }) => ({ at, level, message }));
  },

  async entity(scope) {
    const { type, id } = atHand(scope);
    const params = { path: { app: 'common' }, query: { entity_id: id } };
    if (type === 'message') {
      const { entity_security_result: verdict, owner_email, channel_name } = await readMessage(scope.api, id);
      return { type, verdict, from: owner_email ?? '', channel: channel_name ?? '' };
    }
    if (type === 'file') {
      const file = await unwrap(scope.api.GET('/api/v1/sql_queries/{app}/entity/file', { params }));
      const verdict = file.entity_security_result;
      return { type, verdict, name: file.title, size: file.fileSize, media_type: file.mimeType };
    }
    const email = await unwrap(scope.api.GET('/api/v1/sql_queries/{app}/entity/email', { params }));
    return {
      type,
      verdict: email.entity_security_result,
      subject: email.subject,
      from: email.from,
      to: email.to.map(({ address }) => address),
      message_id: email.messageId ?? null,
    };
  },

  async 'entity/results'(scope) {
    const params = { query: { entity_id: atHand(scope).id } };
    const { results } = await unwrap(scope.api.GET('/api/v1/sql_queries/common/scan_details', { params }));
    return results
      .filter(({ tool, is_current }) => is_current && scope.tools.includes(tool))
      .map(({ tool, verdict, findings }) => ({ tool, verdict, findings }));
  },

  async 'entity/attachments'(scope) {
    const { type, id } = atHand(scope);
    if (type !== 'email') return [];
    const params = { path: { app: 'common' }, query: { email_id: id } };
    const { rows } = await unwrap(scope.api.GET('/api/v1/sql_queries/{app}/email_attachments', { params }));
    return rows.map((file) => ({
      name: file.title,
      size: file.fileSize,
      media_type: file.mimeType,
      verdict: file.entity_security_result,
    }));
  },

  async 'entity/particulars'(scope) {
    const all = await readParticulars(scope.api, atHand(scope).id);
    return (Object.hasOwn(all, scope.app) && all[scope.app]) || {};
  },
};

const isRoute = (route: string): route is keyof PanelRoutes => Object.hasOwn(ROUTES, route);

/** Callers that ask for a route while it is loading share the reply, so a panel cannot flood the server. */
export function createRequester(scope: Scope): Requester {
  const loading = new Map<string, Promise<unknown>>();
  return async (route) => {
    if (!isRoute(route)) {
      throw new Error(`A panel may not read ${route}. Its routes are ${Object.keys(ROUTES).join(', ')}.`);
    }
    const reply = loading.get(route) ?? ROUTES[route](scope).finally(() => loading.delete(route));
    loading.set(route, reply);
    return reply;
  };
}
