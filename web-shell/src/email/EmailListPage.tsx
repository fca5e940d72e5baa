import { Box, Button, EmptyState, HStack, PageHeader, Text, Untrusted, VerdictBadge, type Column } from '@postern/ui';
import { Mail, Paperclip } from 'lucide-react';
import { Link } from 'react-router';
import { Page } from '../layout/Page';
import { RowLink } from '../lib/AppLink';
import { MutedTime } from '../lib/MutedTime';
import { optionsOf } from '../lib/options';
import { EntityTable, VERDICT_FILTER, type Filter } from '../query/EntityTable';
import type { ListRow, ListShape } from '../query/listQuery';
import { useEntityList } from '../query/useEntityList';
import { useTenant } from '../tenant/context';
import { DropZone } from '../upload/DropZone';
import { UploadButton } from '../upload/UploadButton';
import { UploadReport } from '../upload/UploadReport';
import { useUploads } from '../upload/useUploads';
import { DIRECTIONS } from './direction';
import { Subject } from './Subject';

interface Row extends ListRow {
  subject: string;
  from: string;
  from_name: string;
  recipients: string[];
  direction: keyof typeof DIRECTIONS;
  attachment_count: number;
  received_at: string;
}

const SHAPE: ListShape<Row> = {
  type: 'email',
  fields: [
    'entity_id',
    'verdict',
    'subject',
    'from',
    'from_name',
    'recipients',
    'direction',
    'attachment_count',
    'received_at',
  ],
  searched: ['subject', 'from', 'from_name', 'recipients', 'message_id'],
  filters: ['verdict', 'direction'],
  sortable: ['verdict', 'subject', 'from', 'direction', 'received_at'],
  defaultSort: { column: 'received_at', order: 'desc' },
};

const DIRECTION_FILTER: Filter = {
  name: 'direction',
  label: 'Direction',
  options: [{ value: '', label: 'All directions' }, ...optionsOf(DIRECTIONS)],
};

const COLUMNS: Column<Row>[] = [
  {
    id: 'verdict',
    header: 'Verdict',
    width: '7.75rem',
    firstOrder: 'desc',
    cell: (row) => <VerdictBadge verdict={row.verdict} />,
  },
  {
    id: 'subject',
    header: 'Subject',
    firstOrder: 'asc',
    cell: (row) => (
      <HStack gap="1.5">
        <Box asChild minW="0" fontWeight="medium">
          <RowLink to={row.entity_id}>
            <Subject truncate>{row.subject}</Subject>
          </RowLink>
        </Box>
        {row.attachment_count > 0 && (
          <Box color="fg.subtle" role="img" aria-label="Has attachments" css={{ '& svg.lucide': { boxSize: '3.5' } }}>
            <Paperclip />
          </Box>
        )}
      </HStack>
    ),
  },
  {
    id: 'from',
    header: 'From',
    width: '21%',
    firstOrder: 'asc',
    cell: (row) => <Untrusted truncate>{row.from || row.from_name}</Untrusted>,
  },
  {
    id: 'recipients',
    header: 'Recipients',
    width: '16%',
    cell: ({ recipients }) => (
      <HStack gap="1.5" color="fg.muted">
        <Untrusted truncate>{recipients[0] ?? ''}</Untrusted>
        {recipients.length > 1 && <Text fontSize="xs">+{recipients.length - 1}</Text>}
      </HStack>
    ),
  },
  {
    id: 'direction',
    header: 'Direction',
    width: '6rem',
    firstOrder: 'asc',
    cell: (row) => <Text color="fg.muted">{DIRECTIONS[row.direction]}</Text>,
  },
  {
    id: 'received_at',
    header: 'Received',
    width: '9.25rem',
    firstOrder: 'desc',
    cell: (row) => <MutedTime value={row.received_at} />,
  },
];

export default function EmailListPage() {
  const list = useEntityList(SHAPE);
  const tenant = useTenant();
  const canImport = tenant.can('entities.import');
  const uploads = useUploads();
  return (
    <Page title="Emails">
      <PageHeader
        title="Emails"
        actions={
          <>
            <Button asChild>
              <Link to={tenant.path('find')}>Open by Message-ID</Link>
            </Button>
            {canImport && <UploadButton onFiles={uploads.add} />}
          </>
        }
      />
      {canImport && <DropZone onFiles={uploads.add} />}
      <UploadReport uploads={uploads} />
      <EntityTable
        list={list}
        noun="email"
        searchLabel="Search subject, sender, recipients or Message-ID"
        filters={[VERDICT_FILTER, DIRECTION_FILTER]}
        columns={COLUMNS}
        empty={
          <EmptyState
            icon={<Mail />}
            title="No mail yet"
            action={
              tenant.can('apps.manage') && (
                <Button asChild>
                  <Link to={tenant.path('apps')}>Connect a mailbox</Link>
                </Button>
              )
            }
          >
            {canImport && 'Drop .eml files or an mbox anywhere on this page, and they are scanned at once.'}
          </EmptyState>
        }
      />
    </Page>
  );
}
