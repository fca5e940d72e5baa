import { FormDialog, Text } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { RowDialogButton } from '../lib/DialogButton';
import { InvitationLink } from '../lib/InvitationLink';
import { useTenantMutation } from '../tenant/context';

type Props = Pick<Schemas['PendingInvitation'], 'email' | 'role_id'>;

function ResendDialog({ email, role_id, onClose }: Props & { onClose: () => void }) {
  const resend = useTenantMutation((api) => unwrap(api.POST('/api/v1/invitations', { body: { email, role_id } })));
  return (
    <FormDialog
      title={`Invite ${email} again?`}
      submitLabel="Resend"
      state={resend}
      outcome={
        resend.data && <InvitationLink email={email} url={resend.data.setup_url} isMailed={resend.data.is_mailed} />
      }
      onSubmit={() => resend.mutate()}
      onClose={onClose}
    >
      <Text>They get a new link, good for seven days. The old one stops working.</Text>
    </FormDialog>
  );
}

export function ResendInvitation(props: Props) {
  return (
    <RowDialogButton
      aria-label={`Resend to ${props.email}`}
      dialog={(close) => <ResendDialog {...props} onClose={close} />}
    >
      Resend
    </RowDialogButton>
  );
}
