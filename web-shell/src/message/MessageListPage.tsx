import { EmptyState, PageHeader, Untrusted, type Column } from '@postern/ui';
import { MessagesSquare } from 'lucide-react';
import { ITEM_FIELDS, ITEM_FILTERS, ItemLink, useItemTable, type ItemRow } from '../items/list';
import { Page } from '../layout/Page';
import { EntityTable } from '../query/EntityTable';
import type { ListShape } from '../query/listQuery';
import { useEntityList } from '../query/useEntityList';

interface Row extends ItemRow {
  from: string;
  channel_name: string;
}

const SHAPE: ListShape<Row> = {
  type: 'message',
  fields: [...ITEM_FIELDS, 'from', 'channel_name'],
  searched: ['from', 'channel_name'],
  filters: ITEM_FILTERS,
  sortable: ['verdict', 'from', 'channel_name', 'received_at'],
  defaultSort: { column: 'received_at', order: 'desc' },
};

const COLUMNS: Column<Row>[] = [
  {
    id: 'from',
    header: 'From',
    firstOrder: 'asc',
    cell: (row) => <ItemLink row={row}>{row.from || '(unknown)'}</ItemLink>,
  },
  {
    id: 'channel_name',
    header: 'Channel',
    width: '24%',
    firstOrder: 'asc',
    cell: (row) => <Untrusted truncate>{row.channel_name}</Untrusted>,
  },
];

export default function MessageListPage() {
  const list = useEntityList(SHAPE);
  const table = useItemTable('message', COLUMNS);
  return (
    <Page title="Chat messages">
      <PageHeader title="Chat messages" />
      <EntityTable
        list={list}
        noun="message"
        searchLabel="Search sender or channel"
        {...table}
        empty={
          <EmptyState icon={<MessagesSquare />} title="No chat messages yet">
            Connect a chat app in the App Store, and its messages appear here.
          </EmptyState>
        }
      />
    </Page>
  );
}
