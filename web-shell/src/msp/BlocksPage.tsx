import {
  Badge,
  DataTable,
  EmptyState,
  Flex,
  formatCount,
  FormDialog,
  FormField,
  PageHeader,
  Pager,
  QueryBoundary,
  Select,
  Surface,
  Text,
  Textarea,
  TextField,
  Time,
  Untrusted,
  type Column,
  type FormValues,
} from '@postern/ui';
import { Ban, Plus } from 'lucide-react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { ConfirmButton } from '../lib/ConfirmButton';
import { DialogButton } from '../lib/DialogButton';
import { optionsOf } from '../lib/options';
import { SearchBox } from '../lib/SearchBox';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantMutation } from '../tenant/context';
import { isMspAdmin } from './screens';
import { useSharedBlocks } from './SharedBlocksNotice';

type Entry = Schemas['SharedBlock'];

const PAGE_ROWS = 100;
const KINDS: Record<Entry['kind'], string> = { sender: 'Sender', domain: 'Domain', url: 'URL', hash: 'File hash' };

function AddDialog({ onClose }: { onClose: () => void }) {
  const add = useTenantMutation((api, value: FormValues) => {
    const values = value('values')
      .split('\n')
      .filter((line) => line.trim());
    const body = { kind: value('kind') as Entry['kind'], values, comment: value('comment') };
    return unwrap(api.POST('/api/v1/msp/blocks', { body }));
  }, onClose);
  return (
    <FormDialog
      title="Block in every tenant"
      submitLabel="Block"
      state={add}
      onSubmit={(value) => add.mutate(value)}
      onClose={onClose}
    >
      <FormField label="Kind" help="A domain blocks both mail from it and links to it, subdomains included.">
        <Select name="kind" size="sm" options={optionsOf(KINDS)} />
      </FormField>
      <FormField label="Values" help="One on each line. They may be defanged.">
        <Textarea name="values" rows={5} fontFamily="mono" required />
      </FormField>
      <TextField label="Comment (optional)" name="comment" help="Every customer can read it." maxLength={200} />
    </FormDialog>
  );
}

const COLUMNS: Column<Entry>[] = [
  { id: 'kind', header: 'Kind', width: '6.5rem', cell: ({ kind }) => KINDS[kind] },
  {
    id: 'value',
    header: 'Value',
    cell: ({ value, comment }) => (
      <>
        <Untrusted mono truncate>
          {value}
        </Untrusted>
        <Untrusted truncate fontSize="xs" color="fg.muted">
          {comment}
        </Untrusted>
      </>
    ),
  },
  {
    id: 'tools',
    header: 'Applied here by',
    width: '16rem',
    cell: ({ applied_by }) => applied_by.join(', ') || <Badge colorPalette="orange">No enabled engine</Badge>,
  },
  {
    id: 'added',
    header: 'Added',
    width: '13rem',
    cell: ({ created_at, created_by }) => (
      <>
        <Time value={created_at} relative />
        <Text truncate fontSize="xs" color="fg.muted">
          {created_by}
        </Text>
      </>
    ),
  },
];

const REMOVE: Column<Entry> = {
  id: 'actions',
  header: '',
  width: '6rem',
  align: 'end',
  cell: ({ id, value }) => (
    <ConfirmButton
      verb="Remove"
      target={value}
      action={(api) => unwrap(api.DELETE('/api/v1/msp/blocks/{id}', { params: { path: { id } } }))}
    >
      It is no longer blocked in any of the tenants. Past verdicts stay.
    </ConfirmButton>
  ),
};

function Entries({ entries, canChange }: { entries: Entry[]; canChange: boolean }) {
  const url = useUrlState();
  const search = url.get('search').trim().toLowerCase();
  const rows = entries.filter(({ value, comment }) => `${value} ${comment}`.toLowerCase().includes(search));
  const start = Number(url.get('page')) * PAGE_ROWS;
  const goTo = (first: number) => () => url.set({ page: first > 0 ? String(first / PAGE_ROWS) : '' });
  return (
    <>
      <Flex>
        <SearchBox
          label="Search value or comment"
          value={url.get('search')}
          onChange={(search) => url.set({ search, page: '' }, { replace: true })}
        />
      </Flex>
      <Surface>
        <DataTable
          label="Shared block list"
          columns={canChange ? [...COLUMNS, REMOVE] : COLUMNS}
          rows={rows.slice(start, start + PAGE_ROWS)}
          rowKey={({ id }) => id}
          minWidth="56rem"
          empty={<EmptyState icon={<Ban />} title={search ? 'No entry matches' : 'Nothing is on the list'} />}
        />
        {(rows.length > PAGE_ROWS || start > 0) && (
          <Pager
            onPrevious={start > 0 ? goTo(start - PAGE_ROWS) : undefined}
            onNext={start + PAGE_ROWS < rows.length ? goTo(start + PAGE_ROWS) : undefined}
          >
            {formatCount(rows.length, 'entry', 'entries')}
          </Pager>
        )}
      </Surface>
    </>
  );
}

export default function BlocksPage() {
  const canChange = isMspAdmin(useTenant());
  const query = useSharedBlocks();
  const owner = query.data?.managed_by;
  return (
    <Page title="Shared block list">
      <PageHeader
        title="Shared block list"
        description={
          owner
            ? `${owner} keeps this list for all the tenants that it manages. It cannot be changed here.`
            : 'It applies to later scans in the MSP and in every tenant that it manages. The MSP’s admins can change it.'
        }
        actions={
          canChange && (
            <DialogButton primary dialog={(close) => <AddDialog onClose={close} />}>
              <Plus /> Add entries
            </DialogButton>
          )
        }
      />
      <QueryBoundary query={query} lines={6}>
        {({ entries }) => <Entries entries={entries} canChange={canChange} />}
      </QueryBoundary>
    </Page>
  );
}
