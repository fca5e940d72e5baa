import { Box, EmptyState, Stack, Text, Untrusted } from '@postern/ui';
import { Anchor, exactly, useRowsPath } from './Count';
import type { Figure } from './useDashboard';

interface RankingProps {
  figures: Figure[];
  empty: string;
  color?: (id: string) => string | undefined;
}

/** A bar for each figure, which leads to its rows. */
export function Ranking({ figures, empty, color }: RankingProps) {
  const rowsPath = useRowsPath();
  const most = Math.max(...figures.map(({ count }) => count));
  if (figures.length === 0) return <EmptyState title={empty} />;
  return (
    <Stack gap="0" mx="-2" my="-1">
      {figures.map(({ id, label, count, query }) => (
        <Anchor
          key={id}
          to={rowsPath(query)}
          display="grid"
          gridTemplateColumns={`minmax(0, min(16rem, 55%)) minmax(0, 1fr) ${exactly(most).length + 0.5}ch`}
          alignItems="center"
          gap="3"
          px="2"
          py="1"
          rounded="l2"
          _hover={{ bg: 'bg.muted' }}
        >
          <Untrusted truncate>{label}</Untrusted>
          <Box
            h="2"
            minW="0.5"
            rounded="xs"
            bg={color?.(id) ?? 'accent.border'}
            style={{ width: `${(count / most) * 100}%` }}
          />
          <Text textAlign="end" whiteSpace="nowrap" fontWeight="medium" fontVariantNumeric="tabular-nums">
            {exactly(count)}
          </Text>
        </Anchor>
      ))}
    </Stack>
  );
}
