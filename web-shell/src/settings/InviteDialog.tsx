import { FormDialog, TextField, type FormValues } from '@postern/ui';
import { unwrap } from '../api/client';
import { InvitationLink } from '../lib/InvitationLink';
import { useTenant, useTenantMutation } from '../tenant/context';
import { RoleField } from './roles';

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const { name } = useTenant();
  const invite = useTenantMutation((api, value: FormValues) =>
    unwrap(api.POST('/api/v1/invitations', { body: { email: value('email'), role_id: value('role') } })),
  );
  return (
    <FormDialog
      title={`Invite someone to ${name}`}
      submitLabel="Create invitation"
      state={invite}
      outcome={
        invite.isSuccess && (
          <InvitationLink
            email={invite.variables('email')}
            url={invite.data.setup_url}
            isMailed={invite.data.is_mailed}
          />
        )
      }
      onSubmit={(value) => invite.mutate(value)}
      onClose={onClose}
    >
      <TextField label="Email" name="email" inputMode="email" autoComplete="off" required />
      <RoleField />
    </FormDialog>
  );
}
