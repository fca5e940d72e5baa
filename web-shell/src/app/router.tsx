import { createBrowserRouter, Outlet, ScrollRestoration, type RouteObject } from 'react-router';
import { RequireSession } from '../auth/RequireSession';
import { MSP_SCREENS } from '../msp/screens';
import { BrandProvider } from './brand';
import { Crash } from './Crash';
import { RequireOperator, RequirePermission, RequireTenant } from './guards';
import { Home, TenantHome } from './Home';
import { NotFound } from './NotFound';
import { OPERATOR_SCREENS, TENANT_SCREENS, type Screen } from './screens';

const lazy = ({ path, load }: Screen): RouteObject => ({
  path,
  lazy: async () => ({ Component: (await load()).default }),
});

const entrance: RouteObject[] = [
  lazy({ path: 'sign-in', load: () => import('../auth/SignInPage') }),
  lazy({ path: 'setup', load: () => import('../auth/SetupPage') }),
  lazy({ path: 'forgot', load: () => import('../auth/ForgotPage') }),
  lazy({ path: 'reset', load: () => import('../auth/ResetPage') }),
  lazy({ path: 'sso', load: () => import('../auth/SsoPage') }),
];

const framed: RouteObject[] = [
  { index: true, element: <Home /> },
  lazy({ path: 'account', load: () => import('../account/AccountPage') }),
  {
    path: 'operator',
    element: <RequireOperator />,
    children: [{ index: true, element: <Home /> }, ...OPERATOR_SCREENS.map(lazy)],
  },
  {
    path: 't/:tenant',
    element: <RequireTenant />,
    children: [
      { index: true, element: <TenantHome /> },
      ...TENANT_SCREENS.map((screen) => ({
        element: <RequirePermission permission={screen.permission} />,
        children: [lazy(screen)],
      })),
      ...MSP_SCREENS.map(lazy),
      { path: '*', element: <NotFound /> },
    ],
  },
  { path: '*', element: <NotFound /> },
];

export const router = createBrowserRouter([
  {
    element: (
      <>
        <Outlet />
        <ScrollRestoration />
      </>
    ),
    errorElement: <Crash />,
    hydrateFallbackElement: <></>,
    children: [
      {
        element: (
          <BrandProvider>
            <Outlet />
          </BrandProvider>
        ),
        children: entrance,
      },
      lazy({ path: 'portal', load: () => import('../portal/PortalPage') }),
      lazy({ path: 'shared/:link', load: () => import('../shared/SharedPage') }),
      {
        element: <RequireSession />,
        children: [
          {
            lazy: async () => ({ Component: (await import('../layout/Frame')).Frame }),
            children: [{ errorElement: <Crash />, children: framed }],
          },
        ],
      },
    ],
  },
]);
