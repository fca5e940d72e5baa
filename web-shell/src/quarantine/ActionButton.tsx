import { Box, chakra, formatCount, FormDialog, FormField, Stack, Text, Textarea, Untrusted } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { DialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';
import { ACTIONS, type ActionName, type Target } from './actions';
import { AllowPlan } from './AllowPlan';
import { Tick } from './Tick';

/** Each takes a trial scan. */
const MAX_PLANS_SHOWN = 3;

interface ActionProps {
  name: ActionName;
  targets: Target[];
  /** The copies that are ticked at first; all that can be reached when left out. */
  suggested?: string[];
  onStarted: (taskId: string) => void;
}

function ActionDialog({ name, targets: given, suggested, onStarted, onClose }: ActionProps & { onClose: () => void }) {
  // The list stays as the analyst saw it, whatever arrives meanwhile.
  const [targets] = useState(given);
  const reachable = targets.filter(({ obstacle }) => !obstacle).map(({ copy_id }) => copy_id);
  const [ticked, setTicked] = useState(
    reachable.filter((id) => reachable.length === 1 || (suggested?.includes(id) ?? true)),
  );
  const emailsOf = (some: Target[]) => [...new Set(some.map(({ entity_id }) => entity_id))];
  const start = useTenantMutation(async (api, reason: string) => {
    if (ticked.length === 0) throw new Error('Choose at least one recipient.');
    const entity_ids = emailsOf(targets.filter(({ copy_id }) => ticked.includes(copy_id)));
    const data = { name, attributes: { copy_ids: ticked, reason } };
    const task = await unwrap(api.POST('/api/v1/manual_actions', { body: { entity_ids, entity_type: 'email', data } }));
    onStarted(task.id);
    onClose();
  });
  const { label, effect } = ACTIONS[name];
  const emails = emailsOf(targets);
  return (
    <FormDialog
      title={emails.length > 1 ? `${label}: ${formatCount(emails.length, 'email')}` : label}
      submitLabel={label}
      destructive={name === 'quarantine'}
      state={start}
      onSubmit={(value) => start.mutate(value('reason'))}
      onClose={onClose}
    >
      <Text>{effect}</Text>
      <Stack role="group" aria-label="Recipients" gap="1.5" maxH="56" overflowY="auto">
        {reachable.length > 1 && (
          <chakra.label display="flex" gap="2.5" fontWeight="medium" cursor="pointer">
            <Tick checked={ticked.length === reachable.length} onChange={(all) => setTicked(all ? reachable : [])} />
            All {reachable.length} recipients
          </chakra.label>
        )}
        {targets.map(({ copy_id, label, obstacle }) => (
          <chakra.label key={copy_id} display="flex" gap="2.5" cursor={obstacle ? undefined : 'pointer'}>
            <Tick
              disabled={!!obstacle}
              checked={ticked.includes(copy_id)}
              onChange={(isOn) => setTicked(isOn ? [...ticked, copy_id] : ticked.filter((id) => id !== copy_id))}
            />
            <Box minW="0">
              <Untrusted truncate>{label}</Untrusted>
              {obstacle && (
                <Text fontSize="xs" color="fg.muted">
                  {obstacle}
                </Text>
              )}
            </Box>
          </chakra.label>
        ))}
      </Stack>
      {name === 'release_and_allow' &&
        (emails.length > MAX_PLANS_SHOWN ? (
          <Text color="fg.muted">Each email’s timeline will list the exceptions that were added for it.</Text>
        ) : (
          emails.map((id) => <AllowPlan key={id} emailId={id} />)
        ))}
      {name === 'decline' && (
        <FormField label="Reason">
          <Textarea name="reason" size="sm" required maxLength={1000} />
        </FormField>
      )}
    </FormDialog>
  );
}

/** Draws nothing without a target, or without the permission. */
export function ActionButton(props: ActionProps) {
  const { label, icon: Icon, needs } = ACTIONS[props.name];
  if (!needs.every(useTenant().can) || props.targets.length === 0) return null;
  return (
    <DialogButton dialog={(close) => <ActionDialog {...props} onClose={close} />}>
      <Icon /> {label}
    </DialogButton>
  );
}
