import { Badge, Box, EmptyState, Flex, FormDialog, Notice, Section, Text, Untrusted } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { AppName } from '../apps/AppName';
import { DialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';

interface AccountProps {
  account: Schemas['AppAccount'];
  person: Schemas['PersonProfile'];
}

function RevokeDialog({ account, person, onClose }: AccountProps & { onClose: () => void }) {
  const revoke = useTenantMutation((api) =>
    unwrap(api.POST('/api/v1/app_accounts/{id}/revoke_sessions', { params: { path: { id: account.id } } })),
  );
  return (
    <FormDialog
      title={revoke.isSuccess ? 'Revoke sessions' : 'Revoke sessions?'}
      submitLabel="Revoke sessions"
      destructive
      state={revoke}
      outcome={revoke.isSuccess && <Notice tone="success">Their sessions are revoked.</Notice>}
      onSubmit={() => revoke.mutate()}
      onClose={onClose}
    >
      <Text>
        <Untrusted fontWeight="medium">{person.name}</Untrusted> is signed out of{' '}
        <Untrusted fontWeight="medium">{account.connection}</Untrusted> on every device. Their password stays, so
        whoever knows it can sign in again.
      </Text>
    </FormDialog>
  );
}

function Account({ account, person }: AccountProps) {
  const mayRevoke = useTenant().can('entities.quarantine') && account.can_revoke_sessions;
  return (
    <Flex as="li" px="4" py="2.5" gap="2" align="center" _notFirst={{ borderTopWidth: '1px' }}>
      <Box flex="1" minW="0">
        <AppName name={account.app_id} />
        <Untrusted
          truncate
          fontSize="xs"
          color="fg.muted"
        >{`${account.connection} · ${account.provider_id}`}</Untrusted>
      </Box>
      {account.is_admin && <Badge colorPalette="purple">Admin</Badge>}
      {account.is_suspended && <Badge colorPalette="orange">Suspended</Badge>}
      {account.is_removed && <Badge>Removed</Badge>}
      {mayRevoke && (
        <DialogButton size="2xs" dialog={(close) => <RevokeDialog account={account} person={person} onClose={close} />}>
          Revoke sessions
        </DialogButton>
      )}
    </Flex>
  );
}

export function Accounts({ person }: { person: Schemas['PersonProfile'] }) {
  return (
    <Section title="Accounts" flush>
      <ul>
        {person.accounts.map((account) => (
          <Account key={account.id} account={account} person={person} />
        ))}
      </ul>
      {person.accounts.length === 0 && <EmptyState title="No connected app has reported one" />}
    </Section>
  );
}
