import { Badge, Box, Button, Menu, Portal, Text } from '@postern/ui';
import { Check, ChevronsUpDown } from 'lucide-react';
import { useNavigate } from 'react-router';
import type { Membership } from '../api/types';
import { useSession } from '../auth/session';
import { tenantPath } from '../tenant/context';

export const SampleBadge = () => <Badge colorPalette="yellow">Sample</Badge>;

export function TenantSwitcher({ current }: { current: Membership }) {
  const { tenants } = useSession();
  const navigate = useNavigate();
  return (
    <Menu.Root
      lazyMount
      onSelect={({ value }) => void navigate(tenantPath(value))}
      positioning={{ placement: 'bottom-start' }}
    >
      <Menu.Trigger asChild>
        <Button w="full" h="auto" px="2" py="1.5" textAlign="start">
          <Box srOnly>Tenant:</Box>
          <Box flex="1" minW="0">
            <Text truncate>{current.name}</Text>
            <Text truncate fontSize="xs" fontWeight="normal" color="fg.muted">
              {current.role_name}
              {current.standing.technician_of && ' (technician)'}
            </Text>
          </Box>
          {current.is_sample && <SampleBadge />}
          <ChevronsUpDown />
        </Button>
      </Menu.Trigger>
      <Portal>
        <Menu.Positioner>
          <Menu.Content minW="48" maxW="sm">
            {tenants.map(({ name, is_sample, standing }) => (
              <Menu.Item key={name} value={name}>
                <Text flex="1" truncate>
                  {name}
                </Text>
                {is_sample && <SampleBadge />}
                {standing.suspension && <Badge colorPalette="red">Suspended</Badge>}
                {name === current.name && <Check />}
              </Menu.Item>
            ))}
          </Menu.Content>
        </Menu.Positioner>
      </Portal>
    </Menu.Root>
  );
}
