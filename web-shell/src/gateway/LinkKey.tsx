import { CheckboxField, FormDialog, Notice, Section, Stack, Text } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { DialogButton } from '../lib/DialogButton';
import { useTenantMutation } from '../tenant/context';

function NewKeyDialog({ onClose }: { onClose: () => void }) {
  const [dropsOld, setDropsOld] = useState(false);
  const rotate = useTenantMutation((api) =>
    unwrap(api.POST('/api/v1/gateway/link_keys', { body: { drops_old_keys: dropsOld } })),
  );
  const done = `Links are now signed with a new key. Those already delivered ${dropsOld ? 'no longer' : 'still'} work.`;
  return (
    <FormDialog
      title="Make a new link key?"
      submitLabel={dropsOld ? 'Make it and drop the old keys' : 'Make the key'}
      destructive={dropsOld}
      state={rotate}
      outcome={rotate.isSuccess && <Notice tone="success">{done}</Notice>}
      onSubmit={() => rotate.mutate()}
      onClose={onClose}
    >
      <Text>
        Mail gets links with the new key from now on. Delivered links keep working while the old keys are kept.
      </Text>
      <CheckboxField
        name="drops_old_keys"
        label="Drop the old keys"
        help="Only if one has leaked."
        disabled={rotate.isPending}
        onChange={({ target }) => setDropsOld(target.checked)}
      />
      {dropsOld && (
        <Notice tone="warning">
          Every rewritten link in mail that has been delivered will stop working, and so will the links for passwords
          and originals. This cannot be undone.
        </Notice>
      )}
    </FormDialog>
  );
}

export function LinkKey() {
  return (
    <Section title="Link key">
      <Stack gap="3" align="start">
        <Text color="fg.muted">Signs the links in altered mail, so that a changed one is refused.</Text>
        <DialogButton dialog={(close) => <NewKeyDialog onClose={close} />}>New link key</DialogButton>
      </Stack>
    </Section>
  );
}
