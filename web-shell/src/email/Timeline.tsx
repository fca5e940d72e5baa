import { Box, Grid, humanise, QueryBoundary, Section, Untrusted, VERDICTS, type Verdict } from '@postern/ui';
import { unwrap } from '../api/client';
import type { EmailProfile, Schemas } from '../api/types';
import { itemWording } from '../items/deeds';
import { MutedTime } from '../lib/MutedTime';
import { describeJudgement } from '../policies/policy';
import { useTenantQuery } from '../tenant/context';

type Entry = Schemas['TimelineEntry'];

const MAX_MAILBOXES_NAMED = 5;
/** The same action on several copies within this time reads as one. */
const TOGETHER_MS = 60_000;

const TITLES: Record<string, string> = {
  'email.received': 'Received',
  'email.allowed': 'Allowed for the future',
  'email.judged_later': 'Judged again after delivery',
  'entity.rescanned': 'Rescan asked for',
  'copy.relayed': 'Delivered to the next hop',
  'copy.bounced': 'Bounced',
  'copy.quarantined': 'Quarantined',
  'copy.restored': 'Released',
  'copy.junked': 'Moved to junk',
  'copy.gone': 'No longer in its folder',
  'copy.action_failed': 'The policy could not act',
  'copy.restore_requested': 'Restore requested',
  'copy.restore_declined': 'Restore declined',
  'copy.request_reopened': 'Restore request reopened',
  'report.received': 'Reported as phishing',
};

const text = (value: unknown) => (typeof value === 'string' ? value : '');

function titleOf({ action, details }: Entry) {
  const verdict = () => VERDICTS[details.verdict as Verdict].label.toLowerCase();
  switch (action) {
    case 'email.scanned':
      return `Scanned: ${verdict()}`;
    case 'email.classified':
      return `Verdict corrected to ${verdict()}`;
    case 'event.state_changed':
      return `Event: ${humanise(text(details.to)).toLowerCase()}`;
    case 'copy.judged':
      return describeJudgement(details);
    default:
      return TITLES[action] ?? itemWording({ action, details })?.title ?? humanise(action.replace('.', '_'));
  }
}

function group(entries: Entry[]) {
  const lines: { first: Entry; title: string; note: string; mailboxes: string[] }[] = [];
  for (const entry of entries) {
    const { mailbox, note, rules } = entry.details;
    const line = { title: titleOf(entry), note: Array.isArray(rules) ? rules.join(', ') : text(note) };
    // Decisions and their effects alternate copy by copy, so the line to join need not be the last.
    const same = lines
      .slice(-2)
      .find(
        ({ first, title, note, mailboxes }) =>
          mailbox &&
          [title, note, first.actor].join() === [line.title, line.note, entry.actor].join() &&
          !mailboxes.includes(text(mailbox)) &&
          Date.parse(entry.at) - Date.parse(first.at) < TOGETHER_MS,
      );
    if (same) same.mailboxes.push(text(mailbox));
    else lines.push({ ...line, first: entry, mailboxes: mailbox ? [text(mailbox)] : [] });
  }
  return lines;
}

function nameSome(mailboxes: string[]) {
  const more = mailboxes.length - MAX_MAILBOXES_NAMED;
  return mailboxes.slice(0, MAX_MAILBOXES_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function TimelineList({ entries }: { entries: Entry[] }) {
  return (
    <ol>
      {group(entries).map(({ first, title, note, mailboxes }, at) => (
        <Grid as="li" key={at} templateColumns="8.5rem minmax(0, 1fr)" css={{ '&:last-child > div': { pb: 0 } }}>
          <MutedTime value={first.at} />
          <Box position="relative" ps="4" pb="3" borderStartWidth="1px">
            <Box
              position="absolute"
              top="1.5"
              insetStart="-4.5px"
              boxSize="2"
              rounded="full"
              bg={first.actor_kind === 'system' ? 'gray.emphasized' : 'accent.solid'}
            />
            <Untrusted fontWeight="medium">{title}</Untrusted>
            {first.actor_kind !== 'system' && <Untrusted color="fg.muted">{` by ${first.actor}`}</Untrusted>}
            {[mailboxes.length > 0 && `For ${nameSome(mailboxes)}`, note].map(
              (line, index) =>
                line && (
                  <Untrusted key={index} display="block" color="fg.muted">
                    {line}
                  </Untrusted>
                ),
            )}
          </Box>
        </Grid>
      ))}
    </ol>
  );
}

export function Timeline({ email }: { email: EmailProfile }) {
  const query = useTenantQuery(
    ['timeline', email.entityId],
    (api) => unwrap(api.GET('/api/v1/emails/{email_id}/timeline', { params: { path: { email_id: email.entityId } } })),
    { live: true, staleTime: 0 },
  );
  return (
    <Section title="Timeline">
      <QueryBoundary query={query} lines={4}>
        {({ entries }) => <TimelineList entries={entries} />}
      </QueryBoundary>
    </Section>
  );
}
