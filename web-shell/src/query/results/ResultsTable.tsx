import { Box, chakra } from '@postern/ui';
import { ArrowUpRight } from 'lucide-react';
import { useEffect, useRef, useState, type MouseEvent } from 'react';
import { Link, useNavigate } from 'react-router';
import { useTenant } from '../../tenant/context';
import { moved, sorted, type Config, type Selection } from '../selection';
import { Tick } from '../Tick';
import { Cell } from './Cell';
import { Heading, widthOf } from './Heading';
import type { Picked } from './usePicked';
import { rowKey, type Row, type useRows } from './useRows';

// Every row has this height, so which ones are in view follows from the scroll position alone.
const ROW_HEIGHT = 36;
const SPARE_ROWS = 10;
const LOAD_AHEAD_ROWS = 30;
const LEAD_WIDTH = 68;

const Table = chakra('table', {
  base: {
    minW: 'full',
    tableLayout: 'fixed',
    borderCollapse: 'separate',
    borderSpacing: '0',
    transition: 'opacity 0.15s',
    '&[aria-busy=true]': { opacity: 0.6 },
    '& th, & td': { px: '3', borderBottomWidth: '1px', borderColor: 'border.muted', _first: { ps: '4', pe: '0' } },
    '& th': { position: 'sticky', top: '0', zIndex: '1', h: '8', bg: 'bg.subtle', color: 'fg.muted', fontSize: 'xs' },
    '& td': { h: `${ROW_HEIGHT}px`, overflow: 'hidden', whiteSpace: 'nowrap', textOverflow: 'ellipsis' },
    '& tbody tr': { _hover: { bg: 'bg.subtle' }, '&:has(a)': { cursor: 'pointer' } },
    '& tbody tr:has(input:checked)': { bg: 'accent.subtle/60' },
    '& td > .lead': { display: 'flex', alignItems: 'center', gap: '3', color: 'fg.subtle' },
  },
});

interface ResultsTableProps {
  selection: Selection;
  config: Config;
  /** The path under which a row opens. */
  profile?: string | null;
  found: ReturnType<typeof useRows> & { rows: Row[] };
  picked: Picked;
  onChange: (changes: Partial<Selection>) => void;
}

/** Draws only the rows in view, and loads more as their end comes near. */
export function ResultsTable({ selection, config, profile, found, picked, onChange }: ResultsTableProps) {
  const [tenant, navigate] = [useTenant(), useNavigate()];
  const { rows, hasMore, loadMore, orderKey, total } = found;
  const { columns = [], sort_by = [] } = selection;
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  // The width under the pointer, which becomes the query's when the drag ends.
  const [resizing, setResizing] = useState<{ index: number; width: number }>();

  const start = Math.max(0, Math.min(topRow, rows.length) - SPARE_ROWS);
  const end = Math.min(rows.length, topRow + Math.ceil(window.innerHeight / ROW_HEIGHT) + SPARE_ROWS);
  const needsMore = hasMore && end + LOAD_AHEAD_ROWS > rows.length;
  useEffect(() => {
    if (needsMore) void loadMore();
  }, [needsMore, loadMore, rows.length]);
  useEffect(() => void scroller.current?.scrollTo({ top: 0 }), [orderKey]);

  const shown = columns.map((column, index) => {
    const field = config.fields.find(({ id }) => id === column.db_id);
    return { column, field, width: resizing?.index === index ? resizing.width : widthOf(column, field) };
  });
  const isAllPicked = picked.rows.length === rows.length;
  const pathOf = (row: Row) => tenant.path(`${profile}/${row.entity_id}`);
  function open(event: MouseEvent, row: Row) {
    const isOnLead = event.target instanceof Element && event.target.closest('td:first-child');
    if (profile && !isOnLead && window.getSelection()?.isCollapsed) void navigate(pathOf(row));
  }
  const spacer = (count: number) => count > 0 && <tr aria-hidden style={{ height: count * ROW_HEIGHT }} />;

  return (
    <Box
      ref={scroller}
      role="region"
      aria-label="Rows"
      tabIndex={0}
      overflow="auto"
      overflowAnchor="none"
      outlineOffset="-2px"
      maxH="max(20rem, calc(100dvh - 21.5rem))"
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <Table
        aria-label="Results"
        aria-busy={found.isStale}
        aria-rowcount={total && !total.total_is_capped ? total.total_rows + 1 : -1}
        style={{ width: shown.reduce((sum, { width }) => sum + width, LEAD_WIDTH) }}
      >
        <thead>
          <tr aria-rowindex={1}>
            <th scope="col" style={{ width: LEAD_WIDTH }}>
              <Tick
                ref={(box: HTMLInputElement | null) =>
                  void (box && (box.indeterminate = picked.rows.length > 0 && !isAllPicked))
                }
                aria-label="Select the loaded rows"
                checked={isAllPicked}
                onChange={picked.toggleAll}
              />
            </th>
            {shown.map(({ column, field, width }, index) => (
              <Heading
                key={column.db_id}
                index={index}
                label={column.column_label ?? field?.label ?? column.db_id}
                width={width}
                order={sort_by.find(({ db_id }) => db_id === column.db_id)?.order}
                onSort={field?.dbSortId ? (adds) => onChange({ sort_by: sorted(sort_by, field, adds) }) : undefined}
                onMove={(from) => onChange({ columns: moved(columns, from, index) })}
                onResize={(next, isFinal) => {
                  setResizing(isFinal ? undefined : { index, width: next });
                  if (isFinal) onChange({ columns: columns.with(index, { ...column, width: next }) });
                }}
              />
            ))}
            {/* Takes the spare width, so that the others keep theirs. */}
            <th aria-hidden style={{ padding: 0 }} />
          </tr>
        </thead>
        <tbody>
          {spacer(start)}
          {rows.slice(start, end).map((row, offset) => {
            const index = start + offset;
            return (
              <tr key={rowKey(row)} aria-rowindex={index + 2} onClick={(event) => open(event, row)}>
                <td>
                  <div className="lead">
                    <Tick
                      aria-label={`Select row ${index + 1}`}
                      checked={picked.has(row)}
                      onChange={({ target, nativeEvent }) =>
                        picked.setRow(index, target.checked, 'shiftKey' in nativeEvent && !!nativeEvent.shiftKey)
                      }
                    />
                    {profile && (
                      <Link to={pathOf(row)} aria-label={`Open row ${index + 1}`}>
                        <ArrowUpRight />
                      </Link>
                    )}
                  </div>
                </td>
                {shown.map(({ column, field }) => (
                  <td key={column.db_id}>
                    <Cell field={field} value={row[column.db_id]} />
                  </td>
                ))}
                <td aria-hidden style={{ padding: 0 }} />
              </tr>
            );
          })}
          {spacer(rows.length - end)}
        </tbody>
      </Table>
    </Box>
  );
}
