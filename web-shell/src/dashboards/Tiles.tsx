import { Box, formatLarge, Grid, Surface, Text } from '@postern/ui';
import { Anchor, exactly, useRowsPath } from './Count';
import type { Dashboard, Figure } from './useDashboard';

interface Tile {
  figure: Figure;
  previous?: Figure;
  note?: string;
}

function TileView({ figure, previous, note }: Tile) {
  const rowsPath = useRowsPath();
  const { label, count } = figure;
  return (
    <Surface position="relative" px="4" py="3" _hover={{ borderColor: 'border.emphasized' }}>
      <Text color="fg.muted" truncate title={label}>
        {label}
      </Text>
      <Anchor
        to={rowsPath(figure.query)}
        aria-label={`${label}: ${exactly(count)}`}
        title={exactly(count)}
        fontSize="2xl"
        fontWeight="semibold"
        letterSpacing="tight"
        lineHeight="short"
        _hover={{ color: 'accent.fg' }}
        _after={{ content: '""', position: 'absolute', inset: '0' }}
      >
        {count < 100_000 ? exactly(count) : formatLarge(count)}
      </Anchor>
      <Box color="fg.subtle" fontSize="xs">
        {previous ? (
          <Anchor to={rowsPath(previous.query)} position="relative" _hover={{ textDecoration: 'underline' }}>
            {exactly(previous.count)} the period before
          </Anchor>
        ) : (
          note
        )}
      </Box>
    </Surface>
  );
}

export function Tiles({ dashboard: { trends, events, quarantined } }: { dashboard: Dashboard }) {
  const tiles: Tile[] = [
    ...(events ? [{ figure: events.open, note: 'Now, of any age' }] : []),
    ...trends.flatMap((trend) => [
      { figure: trend.total, previous: trend.previous_total },
      { figure: trend.flagged, previous: trend.previous_flagged },
      ...(trend.total.id === 'email' ? [{ figure: quarantined, note: 'Copies still held' }] : []),
    ]),
  ];
  const across = tiles.length > 6 ? Math.ceil(tiles.length / 2) : Math.max(tiles.length, 4);
  const columns = (count: number) => `repeat(${count}, minmax(0, 1fr))`;
  return (
    <Grid gap="3" templateColumns={{ base: columns(2), lg: columns(across) }} _print={{ gridTemplateColumns: columns(4) }}>
      {tiles.map((tile) => (
        <TileView key={tile.figure.label} {...tile} />
      ))}
    </Grid>
  );
}
