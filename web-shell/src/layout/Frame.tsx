import { Box, chakra, Flex, IconButton } from '@postern/ui';
import { Menu as MenuIcon } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { Outlet, useLocation, useParams } from 'react-router';
import { BrandProvider } from '../app/brand';
import { useSession } from '../auth/session';
import { readPreference, writePreference } from '../lib/preferences';
import { useTenantConfig } from '../tenant/config';
import { openTenant, TenantContext } from '../tenant/context';
import { Bell } from './Bell';
import { Logo } from './Logo';
import { SampleBanner } from './SampleBanner';
import { Sidebar } from './Sidebar';
import { StandingBanner } from './StandingBanner';

/** The navigation around every signed-in page. */
export function Frame() {
  const { account, tenants } = useSession();
  const named = useParams().tenant?.toLowerCase();
  const membership = tenants.find(({ name }) => name.toLowerCase() === named);
  const tenant = useMemo(() => (membership ? openTenant(membership) : null), [membership]);
  useEffect(() => {
    if (tenant) writePreference('tenant', tenant.name);
  }, [tenant]);
  // Outside any tenant the navigation keeps showing the last one, so that it does not jump about.
  const shown = membership ?? tenants.find(({ name }) => name === readPreference('tenant')) ?? tenants[0];

  // Only an operator has pages that belong to no tenant's brand.
  const config = useTenantConfig((account.is_operator ? membership : shown)?.name);

  // On a small screen the menu opens for one location, so following a link closes it.
  const { key } = useLocation();
  const [openAt, setOpenAt] = useState<string>();
  const open = openAt === key;

  return (
    <BrandProvider brand={config.data?.brand} isLoading={config.isLoading}>
      <chakra.a
        href="#content"
        position="fixed"
        top="-20"
        left="2"
        zIndex="tooltip"
        p="2"
        bg="bg.panel"
        _focus={{ top: '2' }}
        _print={{ display: 'none' }}
      >
        Skip to content
      </chakra.a>
      <Flex direction={{ base: 'column', md: 'row' }} minH="100dvh">
        <Flex
          direction="column"
          flexShrink={0}
          w={{ md: '52' }}
          h={{ md: '100dvh' }}
          position={{ md: 'sticky' }}
          top="0"
          zIndex="1"
          bg="bg.panel"
          borderEndWidth={{ md: '1px' }}
          borderBottomWidth={{ base: '1px', md: '0' }}
          _print={{ display: 'none' }}
        >
          <Flex h="14" px="4" align="center" justify="space-between" flexShrink={0}>
            <Logo />
            {shown && shown.permissions.length > 0 && (
              <Box ms="auto" me={{ md: '-2' }}>
                <Bell key={shown.name} tenant={shown.name} />
              </Box>
            )}
            <IconButton
              hideFrom="md"
              variant="ghost"
              aria-label="Menu"
              aria-expanded={open}
              onClick={() => setOpenAt(open ? undefined : key)}
            >
              <MenuIcon />
            </IconButton>
          </Flex>
          <Flex direction="column" flex="1" minH="0" display={{ base: open ? 'flex' : 'none', md: 'flex' }}>
            <Sidebar membership={shown} />
          </Flex>
        </Flex>
        <Box as="main" id="content" flex="1" minW="0">
          {tenant?.is_sample && <SampleBanner />}
          <TenantContext key={tenant?.name} value={tenant}>
            {tenant && <StandingBanner />}
            <Outlet />
          </TenantContext>
        </Box>
      </Flex>
    </BrandProvider>
  );
}
