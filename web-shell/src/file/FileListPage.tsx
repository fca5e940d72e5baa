import { EmptyState, formatSize, PageHeader, Text, Untrusted, type Column } from '@postern/ui';
import { File } from 'lucide-react';
import { ITEM_FIELDS, ITEM_FILTERS, ItemLink, useItemTable, type ItemRow } from '../items/list';
import { Page } from '../layout/Page';
import { EntityTable } from '../query/EntityTable';
import type { ListShape } from '../query/listQuery';
import { useEntityList } from '../query/useEntityList';
import { fileName } from './fileName';

interface Row extends ItemRow {
  name: string;
  size: number;
  owner: string | null;
  from: string | null;
}

const SHAPE: ListShape<Row> = {
  type: 'file',
  fields: [...ITEM_FIELDS, 'name', 'size', 'owner', 'from'],
  searched: ['name', 'owner', 'md5', 'sha1', 'sha256'],
  filters: ITEM_FILTERS,
  sortable: ['verdict', 'name', 'size', 'received_at'],
  defaultSort: { column: 'received_at', order: 'desc' },
};

const COLUMNS: Column<Row>[] = [
  { id: 'name', header: 'Name', firstOrder: 'asc', cell: (row) => <ItemLink row={row}>{fileName(row.name)}</ItemLink> },
  {
    id: 'owner',
    header: 'Owner or sender',
    width: '20%',
    cell: (row) => (
      <Untrusted truncate color="fg.muted">
        {row.owner ?? row.from ?? ''}
      </Untrusted>
    ),
  },
  {
    id: 'size',
    header: 'Size',
    width: '6rem',
    align: 'end',
    firstOrder: 'desc',
    cell: (row) => <Text color="fg.muted">{formatSize(row.size)}</Text>,
  },
];

export default function FileListPage() {
  const list = useEntityList(SHAPE);
  const table = useItemTable('file', COLUMNS);
  return (
    <Page title="Files">
      <PageHeader title="Files" />
      <EntityTable
        list={list}
        noun="file"
        searchLabel="Search name, owner or hash"
        {...table}
        empty={
          <EmptyState icon={<File />} title="No files yet">
            The files of your connected drives and chats, and the attachments of your mail, appear here.
          </EmptyState>
        }
      />
    </Page>
  );
}
