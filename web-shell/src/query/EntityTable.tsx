import {
  Button,
  DataTable,
  EmptyState,
  Flex,
  formatCount,
  Kbd,
  Pager,
  QueryBoundary,
  Select,
  Surface,
  Text,
  VERDICTS,
  type Column,
} from '@postern/ui';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { SearchBox } from '../lib/SearchBox';
import type { ListRow } from './listQuery';
import type { EntityList } from './useEntityList';

export interface Filter {
  name: string;
  label: string;
  width?: string;
  options: { value: string; label: string }[];
}

export const VERDICT_FILTER: Filter = {
  name: 'verdict',
  label: 'Verdict',
  options: [
    { value: '', label: 'All verdicts' },
    ...Object.entries(VERDICTS).map(([value, { label }]) => ({ value, label })),
  ],
};

interface EntityTableProps<Row extends ListRow> {
  list: EntityList<Row>;
  /** What one row is: "email". */
  noun: string;
  searchLabel: string;
  filters: Filter[];
  columns: Column<Row>[];
  /** Shown when there is nothing at all, as against nothing that matches. */
  empty: ReactNode;
}

export function EntityTable<Row extends ListRow>({
  list,
  noun,
  searchLabel,
  filters,
  columns,
  empty,
}: EntityTableProps<Row>) {
  const { total } = list;
  const noMatch = (
    <EmptyState icon={<SearchX />} title={`No ${noun}s match`} action={<Button onClick={list.clear}>Show all</Button>}>
      Try fewer words, or another filter.
    </EmptyState>
  );
  const none = list.pager.onPrevious ? <EmptyState title={`No more ${noun}s`} /> : list.isFiltered ? noMatch : empty;
  return (
    <>
      <Flex gap="2" wrap="wrap" align="center">
        <SearchBox label={searchLabel} value={list.get('q')} onChange={(q) => list.set({ q }, !!list.get('q'))} />
        {filters.map(({ name, label, width = '36', options }) => (
          <Select
            key={name}
            width={width}
            aria-label={label}
            options={options}
            value={list.get(name)}
            onChange={(event) => list.set({ [name]: event.target.value })}
          />
        ))}
        {list.isFiltered && (
          <Button variant="ghost" onClick={list.clear}>
            Clear
          </Button>
        )}
        <Text role="status" ms="auto" color="fg.muted">
          {total && `${total.capped ? 'Over ' : ''}${formatCount(total.count, noun)}`}
        </Text>
      </Flex>
      <Surface>
        <QueryBoundary query={list.page} lines={10}>
          {({ rows }) => (
            <DataTable
              label={`${noun}s`}
              columns={columns}
              rows={rows}
              rowKey={(row) => row.copy_id ?? row.entity_id}
              sort={list.sort}
              onSort={({ column, order }) => list.set({ sort: column, order })}
              stale={list.page.isPlaceholderData}
              empty={none}
              minWidth="56rem"
              hotkeys
            />
          )}
        </QueryBoundary>
        {(!!total?.count || list.pager.onPrevious) && (
          <Pager {...list.pager}>
            <Text hideBelow="md">
              <Kbd size="sm" variant="outline">
                j
              </Kbd>{' '}
              <Kbd size="sm" variant="outline">
                k
              </Kbd>{' '}
              to move,{' '}
              <Kbd size="sm" variant="outline">
                Enter
              </Kbd>{' '}
              to open
            </Text>
          </Pager>
        )}
      </Surface>
    </>
  );
}
