import { Button, ErrorNotice, humanise, Menu, Portal, Text } from '@postern/ui';
import { Check, CircleUser } from 'lucide-react';
import { useNavigate } from 'react-router';
import { COLOR_MODES, useColorMode } from '../app/colorMode';
import { useSession, useSignOut } from '../auth/session';

export function AccountMenu() {
  const { account } = useSession();
  const [mode, setMode] = useColorMode();
  const navigate = useNavigate();
  const signOut = useSignOut();
  return (
    <Menu.Root lazyMount positioning={{ placement: 'top-start' }}>
      <ErrorNotice error={signOut.error} />
      <Menu.Trigger asChild>
        <Button
          variant="ghost"
          w="full"
          px="2"
          gap="2.5"
          justifyContent="start"
          aria-label={`Account: ${account.email} ${account.name}`}
        >
          <CircleUser />
          <Text truncate>{account.name || account.email}</Text>
        </Button>
      </Menu.Trigger>
      <Portal>
        <Menu.Positioner>
          <Menu.Content minW="48">
            <Menu.RadioItemGroup value={mode} onValueChange={({ value }) => setMode(value)}>
              <Menu.ItemGroupLabel fontSize="xs" fontWeight="normal" color="fg.subtle">
                Appearance
              </Menu.ItemGroupLabel>
              {COLOR_MODES.map((value) => (
                <Menu.RadioItem key={value} value={value} ps="2" justifyContent="space-between">
                  {humanise(value)}
                  {value === mode && <Check />}
                </Menu.RadioItem>
              ))}
            </Menu.RadioItemGroup>
            <Menu.Separator />
            <Menu.Item value="account" onSelect={() => void navigate('/account')}>
              Your account
            </Menu.Item>
            <Menu.Item value="sign-out" onSelect={() => signOut.mutate()}>
              Sign out
            </Menu.Item>
          </Menu.Content>
        </Menu.Positioner>
      </Portal>
    </Menu.Root>
  );
}
