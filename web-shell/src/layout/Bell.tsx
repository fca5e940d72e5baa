import { Box, Center, Flex, IconButton, Menu, Portal, Text, Time, Untrusted } from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Bell as BellIcon } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { createApi, unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { tenantPath } from '../tenant/context';

const POLL_MS = 30_000;
/** Asking counts as using the session, which must still end when nobody is there. */
const POLL_FOR_MS = 30 * 60_000;

function useNotifications(tenant: string) {
  const { key } = useLocation();
  const movedAt = useRef(0);
  useEffect(() => {
    movedAt.current = Date.now();
  }, [key]);
  return useQuery({
    queryKey: ['tenant', tenant, 'notifications'],
    queryFn: () => unwrap(createApi(tenant).GET('/api/v1/notifications')),
    refetchInterval: () => Date.now() - movedAt.current < POLL_FOR_MS && POLL_MS,
  });
}

function Entry({ entry: { is_read, is_urgent, title, detail, created_at } }: { entry: Schemas['Notification'] }) {
  return (
    <>
      <Box
        {...(!is_read && { role: 'img', 'aria-label': 'Unread', bg: is_urgent ? 'red.solid' : 'accent.solid' })}
        boxSize="2"
        mt="1.5"
        rounded="full"
        flexShrink={0}
      />
      <Box minW="0" flex="1" color={is_read ? 'fg.muted' : undefined}>
        <Untrusted dir="ltr" lineClamp={2} fontWeight={is_read ? 'normal' : 'medium'}>
          {title}
        </Untrusted>
        <Untrusted dir="ltr" lineClamp={2} fontSize="xs" color="fg.muted">
          {detail}
        </Untrusted>
        <Text fontSize="xs" color="fg.subtle">
          <Time value={created_at} relative />
        </Text>
      </Box>
    </>
  );
}

/** The user's notifications in one tenant. */
export function Bell({ tenant }: { tenant: string }) {
  const query = useNotifications(tenant);
  const navigate = useNavigate();
  const read = useMutation({
    mutationFn: (id: string | null) => unwrap(createApi(tenant).POST('/api/v1/notifications/read', { body: { id } })),
    onSuccess: () => query.refetch(),
  });
  const { notifications = [], unread = 0 } = query.data ?? {};
  const error = query.error ?? read.error;
  function open({ id, path }: Schemas['Notification']) {
    read.mutate(id);
    void navigate(tenantPath(tenant, path));
  }
  return (
    <Menu.Root lazyMount unmountOnExit onOpenChange={({ open }) => open && void query.refetch()}>
      <Menu.Trigger asChild>
        <IconButton variant="ghost" color="fg.muted" aria-label={`Notifications${unread ? `: ${unread} unread` : ''}`}>
          <BellIcon />
          {unread > 0 && (
            <Center
              position="absolute"
              top="-0.5"
              insetEnd="-1"
              minW="4"
              h="4"
              px="1"
              rounded="full"
              bg="red.solid"
              color="red.contrast"
              fontSize="2xs"
            >
              {unread > 99 ? '99+' : unread}
            </Center>
          )}
        </IconButton>
      </Menu.Trigger>
      <Portal>
        <Menu.Positioner>
          <Menu.Content w="sm" maxW="calc(100vw - 1rem)" maxH="70vh">
            <Flex align="center" justify="space-between" ps="2" minH="8">
              <Text fontWeight="semibold">Notifications</Text>
              {unread > 0 && (
                <Menu.Item value="all" w="auto" flex="none" closeOnSelect={false} onSelect={() => read.mutate(null)}>
                  Mark all as read
                </Menu.Item>
              )}
            </Flex>
            {(error ?? query.data?.notifications.length === 0) && (
              <Text px="2" py="3" color="fg.muted">
                {error?.message ?? 'Nothing needs your attention.'}
              </Text>
            )}
            {notifications.map((entry) => (
              <Menu.Item key={entry.id} value={entry.id} alignItems="start" py="2" onSelect={() => open(entry)}>
                <Entry entry={entry} />
              </Menu.Item>
            ))}
          </Menu.Content>
        </Menu.Positioner>
      </Portal>
    </Menu.Root>
  );
}
