import { Badge, chakra, formatCount, HStack, Text, Untrusted, type Column } from '@postern/ui';
import { File, Flag, MessageSquare, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '../api/types';
import { AppLink, RowLink } from '../lib/AppLink';
import { MutedTime } from '../lib/MutedTime';
import { EVENT_TYPES, Severity, StateBadge, titleOf } from './words';

export type QueueRow = Schemas['QueueRow'];

const ICONS: Record<string, ReactNode> = {
  file: <File aria-label="File" />,
  message: <MessageSquare aria-label="Chat message" />,
  connection: <Unplug aria-label="Connection" />,
};

interface ColumnOptions {
  rowKey: (row: QueueRow) => string;
  eventPath: (row: QueueRow) => string;
  /** The queue that lists a campaign's events, if it is not this one. */
  campaignPath?: (row: QueueRow) => string;
  campaignSearch: (row: QueueRow) => string;
  /** Left out for someone who cannot triage. */
  selection?: { has: (row: QueueRow) => boolean; toggle: (row: QueueRow) => void };
}

/** An anomaly's title usually names whom it is about. */
const repeatsParty = ({ event_type, title, party }: QueueRow['event']) =>
  event_type === 'anomaly' && title.includes(party);

export function queueColumns({
  rowKey,
  eventPath,
  campaignPath,
  campaignSearch,
  selection,
}: ColumnOptions): Column<QueueRow>[] {
  const tick: Column<QueueRow> = {
    id: 'tick',
    header: '',
    width: '2.25rem',
    cell: (row) => (
      <chakra.input
        type="checkbox"
        display="block"
        accentColor="accent.solid"
        aria-label={`Select ${titleOf(row.event)}`}
        checked={selection?.has(row)}
        onChange={() => selection?.toggle(row)}
      />
    ),
  };
  const columns: Column<QueueRow>[] = [
    { id: 'severity', header: 'Severity', width: '6.75rem', cell: ({ event }) => <Severity value={event.severity} /> },
    {
      id: 'event',
      header: 'Event',
      cell: (row) => (
        <>
          <HStack gap="2">
            {ICONS[row.event.entity_type]}
            <RowLink to={eventPath(row)} data-queue-row={rowKey(row)} style={{ minWidth: 0 }}>
              <Untrusted truncate fontWeight={row.event.state === 'new' ? 'medium' : undefined}>
                {titleOf(row.event)}
              </Untrusted>
            </RowLink>
            {row.event_count > 1 && (
              <Text fontSize="xs" whiteSpace="nowrap">
                <AppLink
                  to={{ pathname: campaignPath?.(row), search: campaignSearch(row) }}
                  title="List this campaign’s events"
                >
                  {formatCount(row.event_count, 'event')}
                </AppLink>
              </Text>
            )}
            {row.waiting_reports > 0 && (
              <Badge colorPalette="purple" flexShrink={0}>
                <Flag /> {formatCount(row.waiting_reports, 'report')}
              </Badge>
            )}
          </HStack>
          <Untrusted truncate fontSize="xs" color="fg.muted">
            {[!repeatsParty(row.event) && row.event.party, row.event.summary].filter(Boolean).join(' · ')}
          </Untrusted>
        </>
      ),
    },
    { id: 'type', header: 'Type', width: '9rem', cell: ({ event }) => EVENT_TYPES[event.event_type] },
    { id: 'state', header: 'State', width: '7.25rem', cell: ({ event }) => <StateBadge state={event.state} /> },
    {
      id: 'assignee',
      header: 'Assignee',
      width: '7rem',
      cell: ({ event: { assignee } }) => (
        <Text truncate color={assignee ? undefined : 'fg.subtle'} title={assignee ?? undefined}>
          {assignee?.split('@')[0] ?? '–'}
        </Text>
      ),
    },
    {
      id: 'seen',
      header: 'Last seen',
      width: '8rem',
      align: 'end',
      cell: (row) => <MutedTime value={row.seen_at} relative />,
    },
  ];
  return selection ? [tick, ...columns] : columns;
}
