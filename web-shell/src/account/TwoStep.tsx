import {
  Badge,
  Button,
  CopyButton,
  CopyField,
  Flex,
  FormDialog,
  Grid,
  HStack,
  QrCode,
  QueryBoundary,
  Section,
  Stack,
  Surface,
  Text,
  TextField,
} from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { globalApi, unwrap } from '../api/client';
import { queryClient } from '../api/queryClient';

const KEY = ['account', 'totp'];

interface DialogProps {
  onClose: () => void;
}

function PasswordField() {
  return <TextField label="Your password" name="password" type="password" autoComplete="current-password" required />;
}

function RecoveryCodes({ codes }: { codes: string[] }) {
  return (
    <>
      <Text>
        Keep these recovery codes somewhere safe. Each signs you in once without the app. They are not shown again.
      </Text>
      <Surface p="3" display="flex" gap="2" alignItems="start">
        <Grid
          as="ul"
          aria-label="Recovery codes"
          flex="1"
          templateColumns={{ sm: '1fr 1fr' }}
          gap="1"
          fontFamily="mono"
        >
          {codes.map((code) => (
            <li key={code}>{code}</li>
          ))}
        </Grid>
        <CopyButton label="recovery codes" value={codes.join('\n')} />
      </Surface>
    </>
  );
}

function EnrolDialog({ onClose }: DialogProps) {
  const enrol = useMutation({
    mutationFn: (password: string) => unwrap(globalApi.POST('/api/v1/auth/totp', { body: { password } })),
  });
  const confirm = useMutation({
    mutationFn: (code: string) => unwrap(globalApi.POST('/api/v1/auth/totp/confirm', { body: { code } })),
  });
  const key = enrol.data;
  return (
    <FormDialog
      title="Set up two-step sign-in"
      submitLabel={key ? 'Turn on' : 'Continue'}
      state={key ? confirm : enrol}
      outcome={confirm.data && <RecoveryCodes codes={confirm.data.recovery_codes} />}
      onSubmit={(value) => (key ? confirm.mutate(value('code')) : enrol.mutate(value('password')))}
      onClose={onClose}
    >
      {key ? (
        <>
          <Text>Scan this with an authenticator app, or type the key into it.</Text>
          <Flex justify="center">
            <QrCode label="QR code of the key" value={key.otpauth_url} />
          </Flex>
          <CopyField label="key" value={key.secret} />
          <TextField
            label="Code"
            name="code"
            inputMode="numeric"
            autoComplete="one-time-code"
            help="The six digits that the app shows now."
            required
            autoFocus
          />
        </>
      ) : (
        <PasswordField />
      )}
    </FormDialog>
  );
}

function RenewDialog({ onClose }: DialogProps) {
  const renew = useMutation({
    mutationFn: (password: string) =>
      unwrap(globalApi.POST('/api/v1/auth/totp/recovery-codes', { body: { password } })),
  });
  return (
    <FormDialog
      title="New recovery codes"
      submitLabel="Replace codes"
      state={renew}
      outcome={renew.data && <RecoveryCodes codes={renew.data.recovery_codes} />}
      onSubmit={(value) => renew.mutate(value('password'))}
      onClose={onClose}
    >
      <Text>Your present recovery codes stop working.</Text>
      <PasswordField />
    </FormDialog>
  );
}

function DisableDialog({ onClose }: DialogProps) {
  const disable = useMutation({
    mutationFn: (password: string) => unwrap(globalApi.POST('/api/v1/auth/totp/disable', { body: { password } })),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Turn two-step sign-in off?"
      submitLabel="Turn off"
      destructive
      state={disable}
      onSubmit={(value) => disable.mutate(value('password'))}
      onClose={onClose}
    >
      <Text>Tenants that require it stay closed to you until you set it up again.</Text>
      <PasswordField />
    </FormDialog>
  );
}

const DIALOGS = { enrol: EnrolDialog, renew: RenewDialog, disable: DisableDialog };

export function TwoStep() {
  const query = useQuery({ queryKey: KEY, queryFn: () => unwrap(globalApi.GET('/api/v1/auth/totp')) });
  // Held here, so that the recovery codes stay on screen when the status changes beneath them.
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Open = open && DIALOGS[open];
  function close() {
    setOpen(undefined);
    // A tenant that requires it has just opened or closed.
    queryClient.removeQueries({ queryKey: ['tenant'], type: 'inactive' });
    void queryClient.invalidateQueries();
  }
  return (
    <Section title="Two-step sign-in" description="After your password, a code from an authenticator app.">
      <QueryBoundary query={query} lines={1}>
        {({ is_enabled, recovery_codes_left }) => (
          <Stack gap="3">
            <HStack>
              <Badge colorPalette={is_enabled ? 'green' : 'gray'}>{is_enabled ? 'On' : 'Off'}</Badge>
              {is_enabled && <Text color="fg.muted">Recovery codes left: {recovery_codes_left}</Text>}
            </HStack>
            {is_enabled ? (
              <HStack>
                <Button onClick={() => setOpen('renew')}>New recovery codes</Button>
                <Button onClick={() => setOpen('disable')}>Turn off</Button>
              </HStack>
            ) : (
              <Button alignSelf="start" onClick={() => setOpen('enrol')}>
                Set up
              </Button>
            )}
          </Stack>
        )}
      </QueryBoundary>
      {Open && <Open onClose={close} />}
    </Section>
  );
}
