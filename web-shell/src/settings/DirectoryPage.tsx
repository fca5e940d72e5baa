import {
  DataTable,
  EmptyState,
  Flex,
  formatCount,
  PageHeader,
  Pager,
  QueryBoundary,
  Surface,
  Untrusted,
  type Column,
} from '@postern/ui';
import { BookUser, Plus, Upload } from 'lucide-react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { RowLink } from '../lib/AppLink';
import { ConfirmButton } from '../lib/ConfirmButton';
import { DialogButton, RowDialogButton } from '../lib/DialogButton';
import { SearchBox } from '../lib/SearchBox';
import { usePaging } from '../lib/usePaging';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantQuery } from '../tenant/context';
import { DirectoryImportDialog } from './DirectoryImportDialog';
import { EntryDialog } from './EntryDialog';
import { entryMatches } from './MemberPicker';

type Entry = Schemas['DirectoryEntry'];

const PAGE_SIZE = 25;

function Name({ entry: { kind = 'user', id, name } }: { entry: Entry }) {
  return (
    <RowLink to={useTenant().entityPath(kind, id)}>
      <Untrusted truncate fontWeight="medium">
        {name}
      </Untrusted>
    </RowLink>
  );
}

const COLUMNS: Column<Entry>[] = [
  {
    id: 'name',
    header: 'Name',
    width: '17%',
    cell: (entry) => <Name entry={entry} />,
  },
  {
    id: 'kind',
    header: 'Kind',
    width: '7rem',
    cell: ({ kind, members = [] }) => (kind === 'group' ? `Group of ${members.length}` : 'Person'),
  },
  { id: 'email', header: 'Email', cell: (entry) => <Untrusted truncate>{entry.email}</Untrusted> },
  {
    id: 'aliases',
    header: 'Aliases',
    cell: (entry) =>
      entry.aliases?.map((alias) => (
        <Untrusted key={alias} truncate color="fg.muted">
          {alias}
        </Untrusted>
      )),
  },
];

const actionsOn = (entries: Entry[]): Column<Entry> => ({
  id: 'actions',
  header: '',
  width: '9rem',
  align: 'end',
  cell: (entry) => (
    <>
      <RowDialogButton
        aria-label={`Edit ${entry.name}`}
        dialog={(close) => <EntryDialog entry={entry} entries={entries} onClose={close} />}
      >
        Edit
      </RowDialogButton>
      <ConfirmButton
        verb="Remove"
        target={entry.name}
        action={(api) => unwrap(api.DELETE('/api/v1/directory/{id}', { params: { path: { id: entry.id } } }))}
      >
        Engines will no longer notice mail that poses as them, and policies and the gateway will no longer know them.
      </ConfirmButton>
    </>
  ),
});

export default function DirectoryPage() {
  const canManage = useTenant().can('directory.manage');
  const query = useTenantQuery(['directory'], (api) => unwrap(api.GET('/api/v1/directory')));
  const url = useUrlState();
  const paging = usePaging();
  const wanted = url.get('q').trim();
  const all = query.data?.entries ?? [];
  const start = Number(paging.cursor) || 0;
  const end = start + PAGE_SIZE;
  const empty = (
    <EmptyState icon={<BookUser />} title={wanted ? 'Nobody matches' : 'Nobody here yet'}>
      {!wanted && canManage && 'Import a CSV file from your mail provider, or add people one by one.'}
    </EmptyState>
  );
  return (
    <Page title="Directory" narrow>
      <PageHeader
        title="Directory"
        description="Your organisation’s people and groups. Policies apply to them, and engines notice mail that poses as one of them."
        actions={
          canManage && (
            <>
              <DialogButton dialog={(close) => <DirectoryImportDialog entries={all} onClose={close} />}>
                <Upload /> Import
              </DialogButton>
              <DialogButton primary dialog={(close) => <EntryDialog entries={all} onClose={close} />}>
                <Plus /> Add
              </DialogButton>
            </>
          )
        }
      />
      <Flex>
        <SearchBox
          label="Search name or address"
          value={url.get('q')}
          onChange={(q) => url.set({ q, after: '' }, { replace: true })}
        />
      </Flex>
      <Surface>
        <QueryBoundary query={query}>
          {({ entries }) => {
            const found = entries.filter((entry) => entryMatches(entry, wanted));
            return (
              <>
                <DataTable
                  label="Directory"
                  columns={canManage ? [...COLUMNS, actionsOn(entries)] : COLUMNS}
                  rows={found.slice(start, end)}
                  rowKey={({ id }) => id}
                  minWidth="48rem"
                  empty={empty}
                />
                {(found.length > PAGE_SIZE || start > 0) && (
                  <Pager {...paging.pager(end < found.length ? String(end) : null)}>
                    {formatCount(found.length, 'entry', 'entries')}
                  </Pager>
                )}
              </>
            );
          }}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
