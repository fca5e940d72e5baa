import {
  Badge,
  Box,
  Button,
  EmptyState,
  Flex,
  formatCount,
  PageHeader,
  Surface,
  Text,
  Time,
  Untrusted,
  VerdictBadge,
  type Column,
  type Verdict,
} from '@postern/ui';
import { ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../api/types';
import { Subject } from '../email/Subject';
import { Page } from '../layout/Page';
import { AppLink, RowLink } from '../lib/AppLink';
import { EntityTable, VERDICT_FILTER, type Filter } from '../query/EntityTable';
import type { ListRow, ListShape } from '../query/listQuery';
import { useEntityList } from '../query/useEntityList';
import { TaskProgress } from '../tasks/TaskProgress';
import { useTenant } from '../tenant/context';
import { ActionButton } from './ActionButton';
import { Tick } from './Tick';

interface Row extends ListRow {
  copy_id: string;
  subject: string;
  from: string;
  recipient: string;
  held_for: Verdict;
  quarantined_at: string;
  quarantined_by: string;
  restore_state: Schemas['RestoreState'] | null;
}

const SHAPE: ListShape<Row> = {
  type: 'email',
  perCopy: true,
  isLive: true,
  within: { field_id: 'is_quarantine', operator_id: 'is', values: [true] },
  fields: [
    'entity_id',
    'copy_id',
    'verdict',
    'subject',
    'from',
    'recipient',
    'held_for',
    'quarantined_at',
    'quarantined_by',
    'restore_state',
  ],
  searched: ['subject', 'from', 'from_name', 'recipient', 'mailbox', 'message_id'],
  filters: ['held_for', 'restore_state'],
  sortable: ['held_for', 'subject', 'from', 'recipient', 'quarantined_at'],
  defaultSort: { column: 'quarantined_at', order: 'desc' },
};

const FILTERS: Filter[] = [
  { ...VERDICT_FILTER, name: 'held_for', label: 'Held for' },
  {
    name: 'restore_state',
    label: 'Restore request',
    options: [
      { value: '', label: 'Asked for or not' },
      { value: 'requested', label: 'Requested' },
      { value: 'declined', label: 'Declined' },
    ],
  },
];

function columnsOf(pathOf: (row: Row) => string): Column<Row>[] {
  return [
    {
      id: 'held_for',
      header: 'Held for',
      width: '7.75rem',
      firstOrder: 'desc',
      cell: (row) => <VerdictBadge verdict={row.held_for} />,
    },
    {
      id: 'subject',
      header: 'Subject',
      firstOrder: 'asc',
      cell: (row) => (
        <Flex gap="2" align="center">
          <Box asChild minW="0" fontWeight="medium">
            <RowLink to={pathOf(row)}>
              <Subject truncate>{row.subject}</Subject>
            </RowLink>
          </Box>
          {row.restore_state === 'requested' && <Badge colorPalette="blue">Requested</Badge>}
          {row.restore_state === 'declined' && <Badge>Declined</Badge>}
        </Flex>
      ),
    },
    {
      id: 'from',
      header: 'From',
      width: '19%',
      firstOrder: 'asc',
      cell: (row) => <Untrusted truncate>{row.from}</Untrusted>,
    },
    {
      id: 'recipient',
      header: 'Recipient',
      width: '19%',
      firstOrder: 'asc',
      cell: (row) => <Untrusted truncate>{row.recipient}</Untrusted>,
    },
    {
      id: 'quarantined_at',
      header: 'Quarantined',
      width: '10rem',
      firstOrder: 'desc',
      cell: ({ quarantined_at, quarantined_by }) => (
        <Box color="fg.muted">
          <Time value={quarantined_at} />
          {quarantined_by !== 'system' && <Untrusted truncate fontSize="xs">{`by ${quarantined_by}`}</Untrusted>}
        </Box>
      ),
    },
  ];
}

export default function QuarantinePage() {
  const tenant = useTenant();
  const list = useEntityList(SHAPE);
  const [ticked, setTicked] = useState<string[]>([]);
  const [task, setTask] = useState<string>();
  const rows = list.page.data?.rows ?? [];
  const chosen = rows.filter(({ copy_id }) => ticked.includes(copy_id));
  const mayAct = tenant.can('entities.quarantine');

  const tick: Column<Row> = {
    id: 'tick',
    header: '',
    width: '2.5rem',
    cell: ({ copy_id, subject, recipient }) => (
      <Tick
        label={`Select “${subject}” for ${recipient}`}
        checked={ticked.includes(copy_id)}
        onChange={(isOn) => setTicked(isOn ? [...ticked, copy_id] : ticked.filter((id) => id !== copy_id))}
      />
    ),
  };
  const actingOn = (some: Row[]) => ({
    targets: some.map((row) => ({ ...row, label: `${row.recipient}: ${row.subject}` })),
    onStarted: (id: string) => {
      setTask(id);
      setTicked([]);
    },
  });
  return (
    <Page title="Quarantine">
      <PageHeader
        title="Quarantine"
        description={
          <>
            This is the held mail. Held <AppLink to={`${tenant.path('files')}?hold=quarantine`}>files</AppLink> and{' '}
            <AppLink to={`${tenant.path('messages')}?hold=tombstone`}>chat messages</AppLink> are in their own lists.
          </>
        }
        aside={
          chosen.length > 0 && <Text color="fg.muted">{formatCount(chosen.length, 'copy', 'copies')} selected</Text>
        }
        actions={
          <>
            <ActionButton name="restore" {...actingOn(chosen)} />
            <ActionButton name="release_and_allow" {...actingOn(chosen)} />
            <ActionButton name="decline" {...actingOn(chosen.filter((row) => row.restore_state === 'requested'))} />
            {mayAct && rows.length > 0 && (
              <Button
                variant="ghost"
                onClick={() => setTicked(chosen.length > 0 ? [] : rows.map((row) => row.copy_id))}
              >
                {chosen.length > 0 ? 'Select none' : 'Select this page'}
              </Button>
            )}
          </>
        }
      />
      {task && (
        <Surface px="4" py="3">
          <TaskProgress id={task} />
        </Surface>
      )}
      <EntityTable
        list={list}
        noun="held message"
        searchLabel="Search subject, sender, recipient or Message-ID"
        filters={FILTERS}
        columns={[...(mayAct ? [tick] : []), ...columnsOf((row) => tenant.entityPath('email', row.entity_id))]}
        empty={
          <EmptyState
            icon={<ShieldCheck />}
            title="Nothing is in quarantine"
            action={
              tenant.can('policies.read') && (
                <Button asChild>
                  <Link to={tenant.path('policies')}>See the policies</Link>
                </Button>
              )
            }
          >
            Mail comes here when a policy in protect mode stops it, or an analyst quarantines it.
          </EmptyState>
        }
      />
    </Page>
  );
}
