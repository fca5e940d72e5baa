// What the lists of files and of chat messages share.
import { Box, HStack, Untrusted, VerdictBadge, type Column } from '@postern/ui';
import { RowLink } from '../lib/AppLink';
import { MutedTime } from '../lib/MutedTime';
import { VERDICT_FILTER, type Filter } from '../query/EntityTable';
import type { ListRow } from '../query/listQuery';
import { useChoicesOf } from '../query/useQueryConfig';
import { EXPOSURE_OPTIONS, ExposureBadge, type Exposure } from './exposure';
import { HOLDS, type Hold, type ItemType } from './item';
import { ItemStateBadge } from './ItemStateBadge';

export interface ItemRow extends ListRow {
  exposure: Exposure | null;
  hold: Hold | null;
  is_deleted: boolean;
  source: string;
  received_at: string;
}

export const ITEM_FIELDS = ['entity_id', 'verdict', 'exposure', 'hold', 'is_deleted', 'source', 'received_at'] as const;
export const ITEM_FILTERS = ['verdict', 'exposure', 'source', 'hold'];

const HOLDS_OF: Record<ItemType, Hold[]> = { file: ['quarantine', 'vault'], message: ['tombstone'] };

export function ItemLink({ row, children }: { row: ItemRow; children: string }) {
  return (
    <HStack>
      <Box asChild fontWeight="medium" minW="0">
        <RowLink to={row.entity_id}>
          <Untrusted truncate>{children}</Untrusted>
        </RowLink>
      </Box>
      <ItemStateBadge hold={row.hold} isDeleted={row.is_deleted} />
    </HStack>
  );
}

/** The filters, and the list's `own` columns among the common ones. */
export function useItemTable<Row extends ItemRow>(type: ItemType, own: Column<Row>[]) {
  const apps = useChoicesOf(type, 'source');
  const holds = HOLDS_OF[type].map((value) => ({ value, label: HOLDS[value].state }));
  const filters: Filter[] = [
    VERDICT_FILTER,
    { name: 'exposure', label: 'Exposure', options: [{ value: '', label: 'Any exposure' }, ...EXPOSURE_OPTIONS] },
    { name: 'source', label: 'App', width: '44', options: [{ value: '', label: 'All apps' }, ...apps] },
    { name: 'hold', label: 'Held', options: [{ value: '', label: 'Held or not' }, ...holds] },
  ];
  const columns: Column<Row>[] = [
    {
      id: 'verdict',
      header: 'Verdict',
      width: '8rem',
      firstOrder: 'desc',
      cell: (row) => <VerdictBadge verdict={row.verdict} />,
    },
    ...own,
    { id: 'exposure', header: 'Exposure', width: '7rem', cell: (row) => <ExposureBadge exposure={row.exposure} /> },
    {
      id: 'source',
      header: 'App',
      width: '10rem',
      cell: ({ source }) => (
        <Untrusted truncate color="fg.muted">
          {apps.find(({ value }) => value === source)?.label ?? source}
        </Untrusted>
      ),
    },
    {
      id: 'received_at',
      header: 'Received',
      width: '9.5rem',
      firstOrder: 'desc',
      cell: (row) => <MutedTime value={row.received_at} />,
    },
  ];
  return { filters, columns };
}
