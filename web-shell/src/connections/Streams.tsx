import { chakra, DataTable, formatCount, ProgressBar, Stack, Text, Time, Untrusted, type Column } from '@postern/ui';
import type { Connection, Schemas } from '../api/types';

type Counts = Pick<Connection, 'synced_items' | 'remaining_items'>;

export function Progress({ label, synced_items, remaining_items }: Counts & { label: string }) {
  if (remaining_items === 0) return formatCount(synced_items, 'item');
  const total = synced_items + remaining_items;
  return (
    <Stack gap="1" maxW="64">
      <Text>
        {synced_items.toLocaleString('en-US')} of {formatCount(total, 'item')}
      </Text>
      <ProgressBar label={label} value={synced_items} max={total} />
    </Stack>
  );
}

const COLUMNS: Column<Schemas['StreamStatus']>[] = [
  {
    id: 'label',
    header: 'Stream',
    cell: ({ label, error }) => (
      <>
        <Untrusted truncate>{label}</Untrusted>
        {error && (
          <Untrusted display="block" dir="ltr" fontSize="xs" color="fg.error">
            {error}
          </Untrusted>
        )}
      </>
    ),
  },
  {
    id: 'progress',
    header: 'Synced',
    width: '11rem',
    // Only content is counted, so a stream of users or sign-ins stays at 0 however much it brings.
    cell: (stream) => (stream.synced_items + stream.remaining_items > 0 ? <Progress {...stream} /> : '–'),
  },
  {
    id: 'sync',
    header: 'Last sync',
    width: '8rem',
    cell: ({ last_sync_at }) => (last_sync_at ? <Time value={last_sync_at} relative /> : 'Not yet'),
  },
];

const FEW = 5;

export function Streams({ connection: { streams, stream_count } }: { connection: Connection }) {
  if (streams.length === 0) return null;
  return (
    <chakra.details open={stream_count <= FEW || streams.some(({ error }) => error)} borderTopWidth="1px">
      <chakra.summary px="4" py="2" color="fg.muted" cursor="pointer" outlineOffset="-2px">
        {formatCount(stream_count, 'stream')}
        {streams.length < stream_count && `, of which ${streams.length} are listed`}
      </chakra.summary>
      <DataTable label="Streams" columns={COLUMNS} rows={streams} rowKey={({ id }) => id} minWidth="28rem" />
    </chakra.details>
  );
}
