import { Box, Button, Flex, formatCount, HStack, Notice, Stack, Surface, Text, Untrusted } from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { TaskProgress } from '../tasks/TaskProgress';
import { useTenantQuery } from '../tenant/context';
import { ActionButton } from './ActionButton';
import { useCopies, type Copy } from './useCopies';

const toTargets = (copies: Copy[]) =>
  copies.map(({ entity_id, copy_id, mailbox, obstacle }) => ({ entity_id, copy_id, label: mailbox, obstacle }));

function headline(copies: Copy[], held: number) {
  const of = (count: number) =>
    count < copies.length ? ` for ${count} of ${formatCount(copies.length, 'recipient')}` : '';
  const waiting = copies.filter(({ delivery }) => delivery === 'waiting').length;
  if (held > 0) return `In quarantine${of(held)}`;
  if (waiting > 0) return `Waiting for its scan to finish${of(waiting)}`;
  return copies.some(({ state }) => state === 'restored') ? 'Released from quarantine' : 'Not in quarantine';
}

/** Where an email's copies are, what can be done about that, and how the last such action went. */
export function MailActions({ emailId }: { emailId: string }) {
  const copies = useCopies(emailId).data ?? [];
  const [task, setTask] = useState<string>();
  const held = copies.filter(({ is_quarantine }) => is_quarantine);
  // If this check fails, what the profile says of each copy decides.
  const check = useTenantQuery(
    ['restorable', emailId, held.length],
    (api) => unwrap(api.GET('/api/v1/entity/is_quarantine_restorable/{id}', { params: { path: { id: emailId } } })),
    { enabled: held.length > 0 },
  );
  const restorable = check.data;
  const isRestorable = restorable?.is_restorable ?? held.some(({ can_quarantine }) => can_quarantine);

  const out = copies.filter(({ is_quarantine, state }) => !is_quarantine && state !== 'gone');
  const canRecall = out.some(({ can_quarantine }) => can_quarantine);
  const asked = held.filter(({ restore_state }) => restore_state === 'requested');
  const releasable = [...(isRestorable ? held : []), ...out.filter(({ delivery }) => delivery === 'waiting')];
  const release = {
    targets: toTargets(releasable),
    suggested: asked.map(({ copy_id }) => copy_id),
    onStarted: setTask,
  };
  const obstacle =
    held.length > 0 ? !isRestorable && (restorable?.reason ?? held[0]?.obstacle) : !canRecall && out[0]?.obstacle;
  // Imported mail is in nobody's mailbox.
  if (!copies.some(({ delivery, mta_mode, can_quarantine }) => delivery || mta_mode || can_quarantine)) return null;

  return (
    <Surface
      role="region"
      aria-label="Quarantine"
      px="4"
      py="2.5"
      {...(held.length > 0 && { borderColor: 'orange.muted', bg: 'orange.subtle/40' })}
    >
      <Stack gap="3">
        <Flex gap="3" align="center" wrap="wrap">
          <Box flex="1" minW="56">
            <Text fontWeight="medium">{headline(copies, held.length)}</Text>
            {obstacle && <Text color="fg.muted">{obstacle}</Text>}
            {asked.map(({ copy_id, restore_requested_by, restore_commentary }) => (
              <Untrusted key={copy_id} display="block" color="fg.muted">
                {`${restore_requested_by} asks for it${restore_commentary ? `: “${restore_commentary}”` : '.'}`}
              </Untrusted>
            ))}
          </Box>
          <HStack wrap="wrap">
            <ActionButton name="restore" {...release} />
            <ActionButton name="release_and_allow" {...release} />
            <ActionButton name="decline" targets={toTargets(asked)} onStarted={setTask} />
            <ActionButton name="quarantine" targets={canRecall ? toTargets(out) : []} onStarted={setTask} />
          </HStack>
        </Flex>
        {check.error && (
          <Notice
            tone="warning"
            action={
              <Button size="2xs" loading={check.isFetching} onClick={() => void check.refetch()}>
                Try again
              </Button>
            }
          >
            Whether it can be released could not be checked. {check.error.message}
          </Notice>
        )}
        {task && <TaskProgress id={task} />}
      </Stack>
    </Surface>
  );
}
