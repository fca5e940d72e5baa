import { FormDialog, HStack, revealInvisible, Text, TextField, type FormValues } from '@postern/ui';
import { unwrap } from '../../api/client';
import { DialogButton, RowDialogButton } from '../../lib/DialogButton';
import { useTenant, useTenantMutation } from '../../tenant/context';
import { STATUSES, type ShadowApp, type Status } from './words';

const EFFECTS: Record<Status, string> = {
  approved: 'It is listed as allowed here, and comes back for review if it gains risky access.',
  dismissed: 'It leaves the review list, unless it gains risky access. Nothing is blocked or revoked.',
  new: 'It goes back to the review list.',
};

function DecisionDialog({ app, status, onClose }: { app: ShadowApp; status: Status; onClose: () => void }) {
  const decide = useTenantMutation((api, value: FormValues) => {
    const [params, body] = [{ path: { id: app.id } }, { status, note: value('note') }];
    return unwrap(api.PUT('/api/v1/shadow-apps/{id}/decision', { params, body }));
  }, onClose);
  const { verb } = STATUSES[status];
  return (
    <FormDialog
      title={`${verb} ${revealInvisible(app.name)}?`}
      submitLabel={verb}
      state={decide}
      onSubmit={(value) => decide.mutate(value)}
      onClose={onClose}
    >
      <Text>{EFFECTS[status]}</Text>
      <TextField label="Note" name="note" maxLength={1000} defaultValue={app.note} help="Optional." />
    </FormDialog>
  );
}

export function Decide({ app, inRow }: { app: ShadowApp; inRow?: boolean }) {
  if (!useTenant().can('events.manage')) return null;
  const Trigger = inRow ? RowDialogButton : DialogButton;
  return (
    <HStack gap={inRow ? '0' : '2'} justify="end">
      {(['approved', 'dismissed', 'new'] as const)
        .filter((status) => status !== app.status)
        .map((status) => (
          <Trigger
            key={status}
            aria-label={`${STATUSES[status].verb} ${app.name}`}
            dialog={(close) => <DecisionDialog app={app} status={status} onClose={close} />}
          >
            {STATUSES[status].verb}
          </Trigger>
        ))}
    </HStack>
  );
}
