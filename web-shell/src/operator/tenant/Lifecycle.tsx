import { Box, Button, ErrorNotice, Flex, FormDialog, Section, Stack, Text, TextField, Time } from '@postern/ui';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { globalApi, unwrap } from '../../api/client';
import { DialogButton } from '../../lib/DialogButton';
import { DeleteTenantDialog } from '../dialogs';
import type { TenantOverview } from '../TenantBadges';
import { aboutTenant, TENANTS_PATH, useOperatorChange } from '../useTenants';

const setSuspension = (name: string, is_suspended: boolean, reason = '') =>
  unwrap(globalApi.PUT('/api/v1/tenants/{name}/suspension', { ...aboutTenant(name), body: { is_suspended, reason } }));

function SuspendDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const suspend = useOperatorChange((reason: string) => setSuspension(name, true, reason), onClose);
  return (
    <FormDialog
      title={`Suspend ${name}?`}
      submitLabel="Suspend"
      destructive
      state={suspend}
      onSubmit={(value) => suspend.mutate(value('reason'))}
      onClose={onClose}
    >
      <Text>
        Its members, technicians, tokens and end users are shut out at once. Its mail is still scanned and delivered,
        and only operators can release what is held.
      </Text>
      <TextField
        label="Reason (optional)"
        name="reason"
        help="Its staff see this; its end users do not."
        maxLength={200}
      />
    </FormDialog>
  );
}

function Choice({ button, children }: { button: ReactNode; children: ReactNode }) {
  return (
    <Flex gap="4" align="center">
      <Box flex="1" overflowWrap="anywhere">
        {children}
      </Box>
      {button}
    </Flex>
  );
}

export function Lifecycle({ tenant }: { tenant: TenantOverview }) {
  const { name, suspended_at, suspension_reason } = tenant;
  const navigate = useNavigate();
  const resume = useOperatorChange(() => setSuspension(name, false));
  const resumeButton = (
    <Button loading={resume.isPending} onClick={() => resume.mutate()}>
      Resume
    </Button>
  );
  const suspendButton = (
    <DialogButton dialog={(close) => <SuspendDialog name={name} onClose={close} />}>Suspend</DialogButton>
  );
  const deleteButton = (
    <DialogButton
      color="fg.error"
      dialog={(close) => (
        <DeleteTenantDialog
          name={name}
          isSample={tenant.is_sample}
          onClose={close}
          onDeleted={() => navigate(TENANTS_PATH, { replace: true })}
        />
      )}
    >
      Delete
    </DialogButton>
  );
  return (
    <Section title="Suspend or delete">
      <Stack gap="4">
        {suspended_at ? (
          <Choice button={resumeButton}>
            Suspended since <Time value={suspended_at} />
            {suspension_reason && ` (${suspension_reason})`}. Its mail is still scanned and delivered.
          </Choice>
        ) : (
          <Choice button={suspendButton}>Suspending shuts its people out, and keeps its mail flowing.</Choice>
        )}
        <ErrorNotice error={resume.error} />
        <Choice button={deleteButton}>Deleting removes all of its data, and cannot be undone.</Choice>
      </Stack>
    </Section>
  );
}
