import { createContext, use } from 'react';
import { createApi, unwrap, type Api } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';

export type Triage = Schemas['Triage'];
export type Triaged = Schemas['Triaged'];

const EVENTS_IN_A_REQUEST = 1000;

/** The name of each event's tenant, in a queue that spans several. */
export const EventTenants = createContext<ReadonlyMap<string, string>>(new Map());

async function sendWithin(api: Api, change: Triage, all: Triaged) {
  for (let start = 0; start < change.event_ids.length; start += EVENTS_IN_A_REQUEST) {
    const body = { ...change, event_ids: change.event_ids.slice(start, start + EVENTS_IN_A_REQUEST) };
    const { changed, unanswered } = await unwrap(api.POST('/api/v1/events/triage', { body }));
    all.changed.push(...changed);
    all.unanswered.push(...unanswered);
  }
}

function useSend() {
  const tenants = use(EventTenants);
  const own = useTenant().name;
  const tenantOf = (id: string) => tenants.get(id) ?? own;
  return async (change: Triage) => {
    const all: Triaged = { changed: [], unanswered: [] };
    for (const tenant of new Set(change.event_ids.map(tenantOf))) {
      const event_ids = change.event_ids.filter((id) => tenantOf(id) === tenant);
      await sendWithin(createApi(tenant), { ...change, event_ids }, all);
    }
    return all;
  };
}

export function useTriage(onSuccess?: () => unknown) {
  const send = useSend();
  return useTenantMutation((_, change: Triage) => send(change), onSuccess);
}

/** Puts back what `change` changed, and nothing else. */
export function useUndoTriage() {
  const send = useSend();
  return useTenantMutation(async (_, { change, outcome }: { change: Triage; outcome: Triaged }) => {
    const reversals = new Map<string, Triage>();
    for (const { id, state, assignee } of outcome.changed) {
      const earlier = {
        state: change.state && state,
        assignee: change.assignee == null ? undefined : (assignee ?? ''),
      };
      const key = JSON.stringify(earlier);
      const reversal = reversals.get(key) ?? { ...earlier, event_ids: [] };
      reversal.event_ids.push(id);
      reversals.set(key, reversal);
    }
    for (const reversal of reversals.values()) await send(reversal);
  });
}

export function useAssignees() {
  const query = useTenantQuery(['assignees'], (api) => unwrap(api.GET('/api/v1/events/assignees')));
  return (query.data?.assignees ?? []).map((address) => ({ value: address, label: address }));
}

export const useEventSettings = () =>
  useTenantQuery(['event settings'], (api) => unwrap(api.GET('/api/v1/event_settings')));
