import { Flex, Select, TabBar, Text } from '@postern/ui';
import { Link } from 'react-router';
import type { paths } from '../api/schema';
import type { Schemas } from '../api/types';
import { optionsOf } from '../lib/options';
import { SearchBox } from '../lib/SearchBox';
import { useUrlState } from '../lib/useUrlState';
import { useAssignees } from './useTriage';
import { EVENT_TYPES, SEVERITY_FLOORS, STATE_OPTIONS } from './words';

export type QueueFilter = NonNullable<paths['/api/v1/events']['get']['parameters']['query']>;

const PARAMETERS = [
  'state',
  'event_type',
  'min_severity',
  'assignee',
  'reported',
  'days',
  'search',
  'campaign',
  'order',
  'page',
] as const;

/** The address holds the route's own parameters; the server names one that makes no sense. */
export function useQueueFilter(): QueueFilter {
  const url = useUrlState();
  return Object.fromEntries(PARAMETERS.filter(url.get).map((name) => [name, url.get(name)]));
}

export function QueueViews({ counts, me }: { counts?: Schemas['QueueCounts']; me: string }) {
  const url = useUrlState();
  const views: { label: string; count?: number; set: Record<string, string> }[] = [
    { label: 'Open', count: counts?.open, set: {} },
    { label: 'Reported', count: counts?.reported, set: { reported: 'true' } },
    { label: 'Mine', count: counts?.mine, set: { assignee: me } },
    { label: 'Unassigned', count: counts?.unassigned, set: { assignee: 'none' } },
    { label: 'Closed', set: { state: 'closed' } },
    { label: 'All', set: { state: 'all' } },
  ];
  const isCurrent = (set: Record<string, string>) =>
    ['state', 'reported', 'assignee'].every((name) => url.get(name) === (set[name] ?? ''));
  return (
    <TabBar aria-label="Views of the queue" mt="-3">
      {views.map(({ label, count, set }) => (
        <Link
          key={label}
          to={{ search: new URLSearchParams(set).toString() }}
          aria-current={isCurrent(set) ? 'page' : undefined}
        >
          {label}{' '}
          {!!count && (
            <Text as="span" color="fg.muted" fontWeight="normal">
              {count.toLocaleString()}
            </Text>
          )}
        </Link>
      ))}
    </TabBar>
  );
}

const option = (value: string, label: string) => ({ value, label });

export function QueueFilters() {
  const url = useUrlState();
  const assignees = useAssignees();
  const types = optionsOf(EVENT_TYPES);
  const states = [option('', 'Open'), option('closed', 'Closed'), option('all', 'Any state'), ...STATE_OPTIONS];
  const periods = [option('1', 'Last 24 hours'), option('7', 'Last 7 days'), option('30', 'Last 30 days')];
  const selects = [
    { name: 'state', label: 'State', options: states },
    { name: 'event_type', label: 'Type', options: [option('', 'Any type'), ...types] },
    { name: 'min_severity', label: 'Severity', options: [option('', 'Any severity'), ...SEVERITY_FLOORS.slice(1)] },
    {
      name: 'assignee',
      label: 'Assignee',
      options: [option('', 'Anyone’s'), option('none', 'Nobody’s'), ...assignees],
    },
    { name: 'days', label: 'Period', options: [option('', 'Any time'), ...periods] },
    { name: 'order', label: 'Order', options: [option('', 'By priority'), option('newest', 'Newest first')] },
  ];
  return (
    <Flex gap="2" wrap="wrap">
      <SearchBox
        label="Search subject, sender or finding"
        value={url.get('search')}
        onChange={(search) => url.set({ search, page: '' }, { replace: true })}
      />
      {selects.map(({ name, label, options }) => (
        <Select
          key={name}
          aria-label={label}
          width="8rem"
          options={options}
          value={url.get(name)}
          onChange={({ target }) => url.set({ [name]: target.value, page: '' })}
        />
      ))}
    </Flex>
  );
}
