import { Box, Flex, formatLarge, Grid, Surface, Text } from '@postern/ui';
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
    <Surface flex="1" position="relative" px="4" py="3" _hover={{ borderColor: 'border.emphasized' }}>
      <Text color="fg.muted" fontSize="xs" fontWeight="medium">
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
            The period before: {exactly(previous.count)}
          </Anchor>
        ) : (
          note
        )}
      </Box>
    </Surface>
  );
}

export function Tiles({ dashboard: { trends, events, quarantined } }: { dashboard: Dashboard }) {
  const now: Tile[] = [
    ...(events ? [{ figure: events.open, note: 'Now, of any age' }] : []),
    ...(trends.some(({ total }) => total.id === 'email') ? [{ figure: quarantined, note: 'Copies still held' }] : []),
  ];
  const pairs = trends.map((trend): Tile[] => [
    { figure: trend.total, previous: trend.previous_total },
    { figure: trend.flagged, previous: trend.previous_flagged },
  ]);
  // Figures that belong together stand one above the other, unless all fit in one row.
  const groups = [now, ...pairs].filter((group) => group.length > 0);
  const columns = `repeat(${groups.length}, minmax(0, 1fr))`;
  return (
    <Grid gap="3" templateColumns={{ base: 'minmax(0, 1fr)', lg: columns }} _print={{ gridTemplateColumns: columns }}>
      {groups.map((group, at) => (
        <Flex
          key={at}
          gap="3"
          direction={{ lg: groups.length > 2 ? 'column' : 'row' }}
          _print={{ flexDirection: groups.length > 2 ? 'column' : 'row' }}
        >
          {group.map((tile) => (
            <TileView key={tile.figure.id} {...tile} />
          ))}
        </Flex>
      ))}
    </Grid>
  );
}
