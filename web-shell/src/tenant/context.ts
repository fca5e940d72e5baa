import { keepPreviousData, useMutation, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { createApi, type Api } from '../api/client';
import { queryClient, STALE_MS } from '../api/queryClient';
import type { EntityType, Membership, Permission } from '../api/types';

export const tenantPath = (name: string, path = '') => `/t/${encodeURIComponent(name)}${path && `/${path}`}`;

export function openTenant(membership: Membership) {
  return {
    ...membership,
    api: createApi(membership.name),
    can: (permission: Permission) => membership.permissions.includes(permission),
    path: (path: string) => tenantPath(membership.name, path),
    appPath: (app: string) => tenantPath(membership.name, `apps/${app}`),
    entityPath: (type: EntityType | 'user' | 'group', id: string) => tenantPath(membership.name, `${type}s/${id}`),
    /** Marks everything loaded for this tenant as stale, and reloads what is on screen. */
    refresh: () => queryClient.invalidateQueries({ queryKey: ['tenant', membership.name] }),
  };
}

export type Tenant = ReturnType<typeof openTenant>;

export const TenantContext = createContext<Tenant | null>(null);

export function useTenant(): Tenant {
  const tenant = use(TenantContext);
  if (!tenant) throw new Error('useTenant needs a route under /t/');
  return tenant;
}

interface TenantQueryOptions<T> {
  enabled?: boolean;
  staleTime?: number;
  /** Keeps the last key's data on screen while the next loads. */
  keepPrevious?: boolean;
  /** Asks again every few seconds for as long as this holds. */
  pollWhile?: (data: T) => boolean;
  /** Otherwise asks again now and then, for what changes with nobody at the screen. */
  live?: boolean;
}

const POLL_MS = 1500;
const LIVE_MS = 5000;

/** A query whose cache key begins with the tenant, so that one tenant's data never shows under another. */
export function useTenantQuery<T>(
  key: unknown[],
  load: (api: Api, signal: AbortSignal) => Promise<T>,
  options: TenantQueryOptions<T> = {},
) {
  const { name, api } = useTenant();
  const query: UseQueryOptions<T> = {
    queryKey: ['tenant', name, ...key],
    queryFn: ({ signal }) => load(api, signal),
    enabled: options.enabled,
    staleTime: options.staleTime ?? STALE_MS,
    placeholderData: options.keepPrevious ? keepPreviousData : undefined,
    refetchInterval: ({ state }) =>
      state.data !== undefined && (options.pollWhile?.(state.data) ? POLL_MS : !!options.live && LIVE_MS),
  };
  return useQuery(query);
}

/** A change in the tenant. It counts as done once the screen shows its effect. */
export function useTenantMutation<Input = void, Output = unknown>(
  change: (api: Api, input: Input) => Promise<Output>,
  onSuccess?: () => unknown,
) {
  const { api, refresh } = useTenant();
  return useMutation({
    mutationFn: (input: Input) => change(api, input),
    onSuccess: async () => {
      await refresh();
      await onSuccess?.();
    },
  });
}
