import { Box, Button, ErrorNotice, Form, humanise, Section, Stack, Text, Textarea, Time, Untrusted } from '@postern/ui';
import type { Schemas } from '../api/types';
import { itemWording } from '../items/deeds';
import { useTenant } from '../tenant/context';
import { useTriage } from './useTriage';
import { EVENT_TYPES } from './words';

type Entry = Schemas['AuditEntry'];

const text = (value: unknown) => (typeof value === 'string' ? value : '');
const word = (value: unknown) => humanise(text(value)).toLowerCase();
const typeWord = (value: unknown) => word(EVENT_TYPES[value as Schemas['EventType']]);

const DEEDS: Record<string, (details: Entry['details']) => string> = {
  'event.raised': ({ type, state }) => `raised it as ${typeWord(type)}${state === 'new' ? '' : `, ${word(state)}`}`,
  'event.state_changed': ({ to }) => `marked it ${word(to)}`,
  'event.type_changed': ({ to }) => `changed its type to ${typeWord(to)}`,
  'event.assigned': ({ to }) => (to ? `assigned it to ${text(to)}` : 'unassigned it'),
  'event.noted': () => 'added a note',
  'event.confirmed': () => 'confirmed it',
  'email.classified': ({ verdict }) => `classified it as ${word(verdict)}`,
  'copy.quarantined': ({ mailbox }) => `quarantined the copy for ${text(mailbox)}`,
  'copy.restored': ({ mailbox }) => `released the copy for ${text(mailbox)}`,
  'copy.gone': ({ mailbox }) => `found the copy for ${text(mailbox)} deleted`,
  'copy.judged': ({ mailbox, policy }) => `applied the policy “${text(policy)}” to the copy for ${text(mailbox)}`,
  'report.received': ({ reporter }) => `reported it (${text(reporter)})`,
  'report.confirmed': ({ reporter }) => `confirmed the report of ${text(reporter)}`,
  'report.declined': ({ reporter }) => `declined the report of ${text(reporter)}`,
};

function deed({ action, actor, details }: Entry) {
  if (action === 'report.received' && details.reporter === actor) return 'reported it';
  return (
    DEEDS[action]?.(details) ??
    itemWording({ action, details })?.deed ??
    `recorded “${word(action.split('.')[1])}” ${text(details.mailbox) && `for ${text(details.mailbox)}`}`
  );
}

export function Quotation({ children }: { children: string }) {
  return (
    <Box mt="1" ps="2.5" borderStartWidth="2px" whiteSpace="pre-wrap" maxH="40" overflowY="auto">
      <Untrusted>{children}</Untrusted>
    </Box>
  );
}

function NoteForm({ eventId }: { eventId: string }) {
  const save = useTriage();
  return (
    <Form
      gap="2"
      onSubmit={(value, form) =>
        save.mutate({ event_ids: [eventId], note: value('note') }, { onSuccess: () => form.reset() })
      }
    >
      <Textarea
        name="note"
        aria-label="Note"
        placeholder="A note for your colleagues"
        rows={2}
        required
        maxLength={4000}
      />
      <ErrorNotice error={save.error} />
      <Button type="submit" size="2xs" alignSelf="end" loading={save.isPending}>
        Add note
      </Button>
    </Form>
  );
}

export function Activity({ eventId, history }: { eventId: string; history: Entry[] }) {
  const canNote = useTenant().can('events.manage');
  return (
    <Section title="Activity">
      <Stack gap="3">
        {canNote && <NoteForm eventId={eventId} />}
        <Stack as="ol" gap="2" maxH="80" overflowY="auto" tabIndex={0} aria-label="History">
          {history.map((entry) => (
            <li key={entry.id}>
              <Text as="span" float="right" ms="3" fontSize="xs" color="fg.muted">
                <Time value={entry.at} relative />
              </Text>
              <Untrusted fontWeight="medium">{entry.actor_kind === 'system' ? 'The system' : entry.actor}</Untrusted>{' '}
              <Untrusted color="fg.muted">{deed(entry)}</Untrusted>
              {text(entry.details.note) && <Quotation>{text(entry.details.note)}</Quotation>}
            </li>
          ))}
        </Stack>
      </Stack>
    </Section>
  );
}
