import { FormDialog, Notice, Text, Untrusted } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { useTenant, useTenantMutation } from '../tenant/context';
import type { Item } from './item';

export type ItemAction = Schemas['ItemAction'];

export const ITEM_ACTIONS: Record<ItemAction, { label: string; effect: string; done: string }> = {
  remove_public_link: {
    label: 'Remove the public link',
    effect: 'Its public links stop working, and people who were given access keep it. This cannot be undone here.',
    done: 'The public link is removed',
  },
  remove_outsiders: {
    label: 'Remove outside access',
    effect: 'People outside the organisation lose access, and public links stop working. This cannot be undone here.',
    done: 'The outside access is removed',
  },
  remove_permission: {
    label: 'Remove access',
    effect: 'This cannot be undone here. The file’s owner can share it again.',
    done: 'The access is removed',
  },
  vault: {
    label: 'Move to the vault',
    effect: 'It moves to a folder where its owner can still open it, and others cannot. You can restore it.',
    done: 'It is in the vault',
  },
  tombstone: {
    label: 'Replace by a notice',
    effect: 'Its text is taken out of the chat. You can restore it.',
    done: 'It is replaced by a notice',
  },
  quarantine: {
    label: 'Quarantine',
    effect: 'It is taken out of its place, so that its users cannot open it. You can restore it.',
    done: 'It is in quarantine',
  },
  restore: {
    label: 'Restore',
    effect: 'It goes back to its place. Policies leave it alone until its content changes or it is shared more widely.',
    done: 'It is restored',
  },
};

interface ActionDialogProps {
  item: Item;
  action: ItemAction;
  /** For `remove_permission`. */
  permission?: { id: string; holder: string };
  onClose: () => void;
}

/** Asks first, and then shows the answer. Mount it apart from its button, which the action takes away. */
export function ActionDialog({ item, action, permission, onClose }: ActionDialogProps) {
  const tenant = useTenant();
  const { label, effect, done } = ITEM_ACTIONS[action];
  const request = { params: { path: { id: item.entityId } }, body: { action, permission_id: permission?.id } };
  const act = useTenantMutation((api) => unwrap(api.POST('/api/v1/items/{id}/actions', request)));
  const outcome = act.data && (
    <Notice tone={act.data.is_changed ? 'success' : 'info'}>
      {act.data.is_changed ? `${done}, as the app has confirmed.` : 'Nothing was changed.'}{' '}
      <Untrusted dir="ltr">{act.data.note ?? ''}</Untrusted>
    </Notice>
  );
  return (
    <FormDialog
      title={outcome ? label : `${label}?`}
      submitLabel={label}
      destructive={action !== 'restore'}
      state={act}
      outcome={outcome}
      // A refusal can follow a part that was done.
      onSubmit={() => act.mutate(undefined, { onError: () => void tenant.refresh() })}
      onClose={onClose}
    >
      <Untrusted fontWeight="medium">{item.title}</Untrusted>
      <Text>
        {permission && (
          <>
            The access of <Untrusted fontWeight="medium">{permission.holder}</Untrusted> ends.{' '}
          </>
        )}
        {effect}
      </Text>
    </FormDialog>
  );
}
