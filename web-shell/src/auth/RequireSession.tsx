import { QueryBoundary } from '@postern/ui';
import { Outlet, useLocation } from 'react-router';
import { Redirect } from '../lib/Redirect';
import { SessionContext, useSessionQuery } from './session';

export function RequireSession() {
  const query = useSessionQuery();
  const { pathname, search } = useLocation();
  const signIn = pathname === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(pathname + search)}`;
  return (
    <QueryBoundary query={query} lines={0}>
      {(session) =>
        session ? (
          <SessionContext value={session}>
            <Outlet />
          </SessionContext>
        ) : (
          <Redirect to={signIn} />
        )
      }
    </QueryBoundary>
  );
}
