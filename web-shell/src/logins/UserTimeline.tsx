import {
  Badge,
  Box,
  EmptyState,
  Flex,
  Pager,
  QueryBoundary,
  Section,
  Select,
  Text,
  Untrusted,
  VerdictBadge,
  VERDICTS,
  type Verdict,
} from '@postern/ui';
import { FileClock, FilePlus, Forward, LogIn, Mail, Send, ShieldAlert, Siren, type LucideIcon } from 'lucide-react';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { StateBadge, STATES, type EventState } from '../events/words';
import { AppLink } from '../lib/AppLink';
import { MutedTime } from '../lib/MutedTime';
import { useTenant, useTenantQuery } from '../tenant/context';
import { LocationCredits } from './sources';

type Entry = Schemas['UserTimelineEntry'];
type Topic = 'logins' | 'mail' | 'files' | 'events';

const TOPICS = [
  { value: '', label: 'Everything' },
  { value: 'logins', label: 'Logins' },
  { value: 'mail', label: 'Mail' },
  { value: 'files', label: 'Files' },
  { value: 'events', label: 'Events' },
];

/** `blank` stands in for an empty title, and `path` leads to the entry's target. */
const KINDS: Record<string, { Icon: LucideIcon; lead: string; blank: string; path?: string }> = {
  login: { Icon: LogIn, lead: 'Signed in from', blank: 'an unknown location' },
  failed_login: { Icon: ShieldAlert, lead: 'Failed to sign in from', blank: 'an unknown location' },
  forwarding: { Icon: Forward, lead: 'Began to forward mail to', blank: 'an outside address' },
  received: { Icon: Mail, lead: 'Received', blank: '(no subject)', path: 'emails' },
  sent: { Icon: Send, lead: 'Sent', blank: '(no subject)', path: 'emails' },
  file_added: { Icon: FilePlus, lead: 'Added', blank: '(no name)', path: 'files' },
  file_event: { Icon: FileClock, lead: '', blank: 'A file that was never read', path: 'files' },
  event: { Icon: Siren, lead: 'Event:', blank: '(no title)', path: 'events' },
};

function Status({ entry: { kind, status } }: { entry: Entry }) {
  if (kind === 'failed_login') return <Badge colorPalette="orange">Failed</Badge>;
  if (!status || status === 'clean') return null;
  if (kind === 'event' && status in STATES) return <StateBadge state={status as EventState} />;
  return status in VERDICTS && <VerdictBadge verdict={status as Verdict} />;
}

function Line({ entry }: { entry: Entry }) {
  const tenant = useTenant();
  const kind = KINDS[entry.kind];
  if (!kind) return null;
  const title = <Untrusted>{entry.title || kind.blank}</Untrusted>;
  const details = [entry.detail, entry.kind === 'failed_login' && entry.status].filter(Boolean).join(' · ');
  return (
    <Flex
      as="li"
      px="4"
      py="2"
      gap="3"
      align="start"
      _notFirst={{ borderTopWidth: '1px', borderColor: 'border.muted' }}
    >
      <Box pt="0.5" color={entry.kind === 'event' ? 'fg.error' : 'fg.muted'}>
        <kind.Icon />
      </Box>
      <Box flex="1" minW="0">
        <Text>
          {kind.lead}{' '}
          {entry.target && kind.path ? (
            <AppLink to={tenant.path(`${kind.path}/${entry.target}`)}>{title}</AppLink>
          ) : (
            title
          )}
        </Text>
        <Untrusted truncate fontSize="xs" color="fg.muted" title={details}>
          {details}
        </Untrusted>
      </Box>
      <Status entry={entry} />
      <MutedTime value={entry.at} />
    </Flex>
  );
}

export function UserTimeline({ id }: { id: string }) {
  const [topic, setTopic] = useState<Topic>();
  // The last entry of each page before this one.
  const [trail, setTrail] = useState<Entry[]>([]);
  const wanted = { topic, before: trail.at(-1)?.at, before_id: trail.at(-1)?.id };
  const query = useTenantQuery(
    ['user timeline', id, wanted],
    (api) => unwrap(api.GET('/api/v1/directory/{id}/timeline', { params: { path: { id }, query: wanted } })),
    { keepPrevious: true },
  );
  const choice = (
    <Select
      aria-label="Show in the timeline"
      width="8.5rem"
      options={TOPICS}
      onChange={({ target }) => {
        setTopic((target.value || undefined) as Topic | undefined);
        setTrail([]);
      }}
    />
  );
  return (
    <Section title="Timeline" actions={choice} flush>
      <QueryBoundary query={query} lines={6}>
        {({ rows, has_more }) =>
          rows.length === 0 ? (
            <EmptyState title="Nothing so far" />
          ) : (
            <>
              <Box as="ol" key={rows[0]?.id} maxH="2xl" overflowY="auto">
                {rows.map((entry) => (
                  <Line key={entry.id} entry={entry} />
                ))}
              </Box>
              <Pager
                onPrevious={trail.length > 0 ? () => setTrail(trail.slice(0, -1)) : undefined}
                onNext={
                  has_more && !query.isPlaceholderData ? () => setTrail([...trail, ...rows.slice(-1)]) : undefined
                }
              >
                <LocationCredits />
              </Pager>
            </>
          )
        }
      </QueryBoundary>
    </Section>
  );
}
