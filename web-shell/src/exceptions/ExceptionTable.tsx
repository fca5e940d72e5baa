import { Badge, DataTable, FormDialog, Pager, Text, Time, Untrusted, VERDICTS } from '@postern/ui';
import type { Column, FormValues } from '@postern/ui';
import { useState, type ReactNode } from 'react';
import { unwrap } from '../api/client';
import { ConfirmButton } from '../lib/ConfirmButton';
import { RowDialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';
import { VARIANTS, type Exception, type Tool } from './kinds';
import { NoteFields, readNote } from './NoteFields';

const PAGE_SIZE = 50;

function EditDialog({ exception, onClose }: { exception: Exception; onClose: () => void }) {
  const params = { path: { id: exception.id } };
  const save = useTenantMutation(
    (api, value: FormValues) =>
      unwrap(api.PUT('/api/v1/exceptions/{id}', { params, body: readNote(value, exception) })),
    onClose,
  );
  return (
    <FormDialog
      title="Edit exception"
      submitLabel="Save"
      state={save}
      onSubmit={(value) => save.mutate(value)}
      onClose={onClose}
    >
      <Untrusted mono>{exception.exception_str}</Untrusted>
      <NoteFields exception={exception} />
    </FormDialog>
  );
}

function Actions({ exception }: { exception: Exception }) {
  return (
    <>
      <RowDialogButton dialog={(close) => <EditDialog exception={exception} onClose={close} />}>Edit</RowDialogButton>
      <ConfirmButton
        verb="Delete"
        target="this exception"
        action={(api) => unwrap(api.DELETE('/api/v1/exceptions/{id}', { params: { path: { id: exception.id } } }))}
      >
        <Untrusted mono display="block" mb="2">
          {exception.exception_str}
        </Untrusted>
        Verdicts that it changed stay as they are until a rescan.
      </ConfirmButton>
    </>
  );
}

const Aside = ({ children }: { children: ReactNode }) => (
  <Text fontSize="xs" color="fg.muted">
    {children}
  </Text>
);

function qualifiers({ variant, verdict, rule }: Exception['exception_payload']) {
  return [
    variant && VARIANTS[variant],
    verdict && `Gives the verdict ${VERDICTS[verdict].label}`,
    rule?.allow_unauthenticated && 'Also when the sender is not authenticated',
  ].filter(Boolean);
}

function expiry({ expires_at }: Exception) {
  if (!expires_at) return <Text color="fg.subtle">Never</Text>;
  if (new Date(expires_at) > new Date()) return <Time value={expires_at} relative />;
  return <Badge colorPalette="orange">Expired</Badge>;
}

export function ExceptionTable({ tool, rows, empty }: { tool: Tool; rows: Exception[]; empty: ReactNode }) {
  const canManage = useTenant().can('exceptions.manage');
  const [wanted, setPage] = useState(0);
  const last = Math.max(Math.ceil(rows.length / PAGE_SIZE) - 1, 0);
  const page = Math.min(wanted, last);
  const columns: Column<Exception>[] = [
    {
      id: 'type',
      header: 'Type',
      width: '8rem',
      cell: (row) => tool.types.find(({ id }) => id === row.exception_type)?.label ?? <Badge>Switched off</Badge>,
    },
    {
      id: 'value',
      header: 'Matches',
      cell: (row) => (
        <>
          <Untrusted mono>{row.exception_str}</Untrusted>
          <Aside>{qualifiers(row.exception_payload).join(' · ')}</Aside>
        </>
      ),
    },
    { id: 'comment', header: 'Comment', width: '22%', cell: (row) => <Untrusted>{row.comment}</Untrusted> },
    {
      id: 'author',
      header: 'Added by',
      width: '10rem',
      cell: (row) => (
        <>
          <Untrusted truncate>{row.created_by}</Untrusted>
          <Aside>
            <Time value={row.created_at} relative />
          </Aside>
        </>
      ),
    },
    { id: 'expiry', header: 'Expires', width: '7rem', cell: expiry },
    {
      id: 'hits',
      header: 'Hits',
      width: '6.5rem',
      cell: (row) => (
        <>
          {row.hits.toLocaleString('en-US')}
          <Aside>{row.last_hit_at && <Time value={row.last_hit_at} relative />}</Aside>
        </>
      ),
    },
  ];
  if (canManage) {
    columns.push({
      id: 'actions',
      header: '',
      width: '8rem',
      align: 'end',
      cell: (row) => <Actions exception={row} />,
    });
  }
  return (
    <>
      <DataTable
        label="Exceptions"
        columns={columns}
        rows={rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)}
        rowKey={({ id }) => id}
        minWidth="64rem"
        empty={empty}
      />
      {last > 0 && (
        <Pager
          onPrevious={page > 0 ? () => setPage(page - 1) : undefined}
          onNext={page < last ? () => setPage(page + 1) : undefined}
        >
          Page {page + 1} of {last + 1}
        </Pager>
      )}
    </>
  );
}
