import { Box, chakra, Stack, Text } from '@postern/ui';
import { useEffect, useRef } from 'react';
import { NavLink, useLocation } from 'react-router';
import type { Membership } from '../api/types';
import { OPERATOR_SCREENS, TENANT_SCREENS, type Screen } from '../app/screens';
import { useSession } from '../auth/session';
import { mspEntries } from '../msp/screens';
import { QuickSearchButton } from '../query/search/QuickSearchButton';
import { tenantPath } from '../tenant/context';
import { AccountMenu } from './AccountMenu';
import { TenantSwitcher } from './TenantSwitcher';

type Entry = NonNullable<Screen['nav']> & { to: string };

const EntryLink = chakra(NavLink, {
  base: {
    display: 'flex',
    alignItems: 'center',
    gap: '2.5',
    h: { base: '8', md: '7' },
    px: '2',
    rounded: 'l2',
    color: 'fg.muted',
    fontWeight: 'medium',
    outlineOffset: '-2px',
    _hover: { bg: 'bg.muted', color: 'fg' },
    _currentPage: { bg: 'accent.subtle!', color: 'accent.fg!' },
  },
});

function entriesFor(membership: Membership | undefined, isOperator: boolean): Entry[] {
  const inTenant = TENANT_SCREENS.flatMap(({ nav, path, permission }) =>
    nav && membership?.permissions.includes(permission) ? { ...nav, to: tenantPath(membership.name, path) } : [],
  );
  const above = OPERATOR_SCREENS.flatMap(({ nav, path }) =>
    nav && isOperator ? { ...nav, group: 'Operator', to: `/operator/${path}` } : [],
  );
  return [...inTenant, ...above];
}

/** Not with scrollIntoView, after which Chromium's first Tab would pass over "Skip to content". */
function revealCurrent(list: HTMLElement) {
  const [view, entry] = [list.getBoundingClientRect(), list.querySelector('[aria-current]')?.getBoundingClientRect()];
  if (entry && (entry.top < view.top || entry.bottom > view.bottom)) {
    list.scrollTop += entry.top - view.top - view.height / 2;
  }
}

export function Sidebar({ membership }: { membership?: Membership }) {
  const { account, tenants } = useSession();
  const entries = [...mspEntries(membership, tenants), ...entriesFor(membership, account.is_operator)];
  const groups = [...new Set(entries.map(({ group }) => group))];
  // On a laptop the list is longer than the window.
  const list = useRef<HTMLDivElement>(null);
  const { pathname } = useLocation();
  useEffect(() => {
    if (list.current) revealCurrent(list.current);
  }, [pathname]);
  return (
    <>
      {membership && (
        <Box px="2">
          <TenantSwitcher current={membership} />
          {membership.permissions.includes('entities.read') && <QuickSearchButton membership={membership} />}
        </Box>
      )}
      <Stack ref={list} as="nav" aria-label="Main" flex="1" overflowY="auto" px="2" py="3" gap="4">
        {groups.map((group) => (
          <Stack key={group ?? ''} gap="0.5">
            {group && (
              <Text px="2" pb="0.5" fontSize="xs" color="fg.subtle">
                {group}
              </Text>
            )}
            {entries
              .filter((entry) => entry.group === group)
              .map(({ to, label, icon: Icon }) => (
                <EntryLink key={to} to={to}>
                  <Icon /> {label}
                </EntryLink>
              ))}
          </Stack>
        ))}
      </Stack>
      <Box p="2" borderTopWidth="1px">
        <AccountMenu />
      </Box>
    </>
  );
}
