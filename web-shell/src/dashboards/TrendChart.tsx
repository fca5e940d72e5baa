// Stacked bars made of links, so that each part can be followed, focused and printed.
import { Box, Button, EmptyState, Flex, formatLarge, HStack, Section, Text } from '@postern/ui';
import { useState } from 'react';
import { ceiling, stepNames } from './axes';
import { outcomeColor } from './colors';
import { Anchor, exactly, useRowsPath } from './Count';
import type { Dashboard, Figure, Trend } from './useDashboard';

const MAX_TICKS = 6;
const sum = (figures: Figure[]) => figures.reduce((total, { count }) => total + count, 0);

function Legend({ outcomes }: { outcomes: Figure[] }) {
  const rowsPath = useRowsPath();
  return (
    <HStack wrap="wrap" columnGap="4" rowGap="1" fontSize="xs">
      {outcomes.map(({ id, label, count, query }) => (
        <Anchor
          key={id}
          to={rowsPath(query)}
          display="flex"
          alignItems="center"
          gap="1.5"
          color="fg.muted"
          _hover={{ textDecoration: 'underline' }}
        >
          <Box as="span" boxSize="2.5" rounded="xs" bg={outcomeColor(id)} />
          {label}{' '}
          <Box as="span" color="fg" fontWeight="medium">
            {exactly(count)}
          </Box>
        </Anchor>
      ))}
    </HStack>
  );
}

function Bars({ steps, period }: { steps: Trend['steps']; period: Dashboard['period'] }) {
  const rowsPath = useRowsPath();
  const top = ceiling(Math.max(...steps.map(({ outcomes }) => sum(outcomes))));
  const names = stepNames(period);
  const every = Math.ceil(steps.length / MAX_TICKS);
  return (
    <Box position="relative" h="36" ms="9" mt="1" mb="8" fontSize="2xs" color="fg.subtle">
      {[0, 0.5, 1].map((share) => (
        <Box key={share} aria-hidden position="absolute" insetX="0" bottom={`${share * 100}%`} borderTopWidth="1px">
          <Text position="absolute" right="100%" me="2" top="-2">
            {formatLarge(top * share)}
          </Text>
        </Box>
      ))}
      <Flex position="relative" h="full">
        {steps.map(({ start, outcomes }, at) => (
          <Flex key={start} position="relative" direction="column-reverse" align="center" flex="1" minW="0">
            {outcomes.map(({ id, label, count, query }) => {
              const text = `${names.long(start)}, ${label}: ${exactly(count)}`;
              return (
                <Anchor
                  key={id}
                  to={rowsPath(query)}
                  aria-label={text}
                  title={text}
                  w="76%"
                  maxW="12"
                  minH="3px"
                  bg={outcomeColor(id)}
                  _hover={{ outline: '2px solid', outlineColor: 'fg', zIndex: 1 }}
                  style={{ height: `${(count / top) * 100}%` }}
                />
              );
            })}
            {at % every === 0 && (
              <Text aria-hidden position="absolute" top="100%" mt="1" whiteSpace="nowrap">
                {names.short(start)}
              </Text>
            )}
          </Flex>
        ))}
      </Flex>
    </Box>
  );
}

export function TrendChart({ trend, period }: { trend: Trend; period: Dashboard['period'] }) {
  const [hidesUsual, setHidesUsual] = useState(false);
  const usual = trend.outcomes.find(({ id }) => id === 'clean' || id === 'succeeded');
  const canHide = usual && trend.outcomes.length > 1;
  const shown = (outcomes: Figure[]) => outcomes.filter(({ id }) => !(canHide && hidesUsual && id === usual.id));
  const toggle = canHide && (
    <Button
      size="2xs"
      variant="ghost"
      color="fg.muted"
      _print={{ display: 'none' }}
      onClick={() => setHidesUsual(!hidesUsual)}
    >
      {hidesUsual ? 'Show' : 'Hide'} {usual.label.toLowerCase()}
    </Button>
  );
  return (
    <Section title={`${trend.total.label} by ${period.step}`} actions={toggle}>
      {trend.total.count === 0 ? (
        <EmptyState title="None in this period" />
      ) : (
        <>
          <Bars period={period} steps={trend.steps.map((step) => ({ ...step, outcomes: shown(step.outcomes) }))} />
          <Legend outcomes={shown(trend.outcomes)} />
        </>
      )}
    </Section>
  );
}
