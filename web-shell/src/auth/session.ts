import { useMutation, useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { globalApi, setCsrfToken, unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import { queryClient, SESSION_KEY } from '../api/queryClient';
import type { Session } from '../api/types';

/** A tenant's plan or its suspension can take permissions from a role. */
function withPermissionsInForce(session: Session): Session {
  const tenants = session.tenants.map((tenant) => {
    const { suspension, withheld } = tenant.standing;
    const held = suspension && !session.account.is_operator ? [] : tenant.permissions;
    return { ...tenant, permissions: held.filter((permission) => !withheld.includes(permission)) };
  });
  return { ...session, tenants };
}

async function fetchSession(): Promise<Session | null> {
  try {
    const session = await unwrap(globalApi.GET('/api/v1/auth/session'));
    setCsrfToken(session.csrf_token);
    return withPermissionsInForce(session);
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

/** Its data is null when nobody is signed in. */
export const useSessionQuery = () => useQuery({ queryKey: SESSION_KEY, queryFn: fetchSession, staleTime: 30_000 });

/** Call after changing anything that the session lists: tenants and roles. */
export const refreshSession = () => queryClient.invalidateQueries({ queryKey: SESSION_KEY });

/** Takes up a session that the server has just begun, and forgets what any earlier account had loaded. */
export async function beginSession() {
  const session = await fetchSession();
  queryClient.removeQueries({ predicate: (query) => !query.isActive() });
  queryClient.setQueryData(SESSION_KEY, session);
}

export function useSignOut() {
  return useMutation({
    mutationFn: () => unwrap(globalApi.POST('/api/v1/auth/sign-out')),
    // A fresh page leaves no mail in memory.
    onSuccess: () => location.assign('/sign-in'),
  });
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession needs a signed-in route');
  return session;
}
