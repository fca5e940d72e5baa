import { createContext, use, useEffect } from 'react';
import { useLocation, type DataRouter } from 'react-router';

/** The router itself, whose state is ahead of what its hooks report. */
export const RouterContext = createContext<DataRouter | null>(null);

/** Replaces the page, unless the user is already leaving it: React Router's `Navigate` would cancel their click. */
export function Redirect({ to }: { to: string }) {
  const router = use(RouterContext);
  const { key } = useLocation();
  useEffect(() => {
    if (router?.state.navigation.state === 'idle' && router.state.location.key === key) {
      void router.navigate(to, { replace: true });
    }
  }, [router, key, to]);
  return null;
}
