import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError, hasStatus } from './errors';

export const SESSION_KEY = ['session'];
export const STALE_MS = 5000;

/** A 401 may mean that the session has ended, and a 403 that the role has changed. Asking again finds out. */
function onError(error: Error) {
  const isForbidden = error instanceof ApiError && error.code === 'forbidden';
  if ((hasStatus(error, 401) || isForbidden) && queryClient.getQueryData(SESSION_KEY)) {
    void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
  }
}

// The portal may run on the user's own machine, so being offline is no reason to hold a request back.
export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { retry: false, staleTime: STALE_MS, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});
