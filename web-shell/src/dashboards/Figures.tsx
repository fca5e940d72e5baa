import { chakra, EmptyState, Section, Surface } from '@postern/ui';
import { ChartColumn } from 'lucide-react';
import { severityColor } from './colors';
import { Coverage } from './Coverage';
import { Ranking } from './Ranking';
import { Tiles } from './Tiles';
import { TrendChart } from './TrendChart';
import type { Dashboard } from './useDashboard';

/** Two across where there is room. An odd one out takes the whole row. */
export const Pairs = chakra('div', {
  base: {
    display: 'grid',
    gap: '4',
    gridTemplateColumns: { base: 'minmax(0, 1fr)', lg: 'repeat(2, minmax(0, 1fr))' },
    '& > :last-of-type:nth-of-type(odd)': { gridColumn: '1 / -1' },
    _empty: { display: 'none' },
    _print: { gridTemplateColumns: 'repeat(2, minmax(0, 1fr))' },
  },
});

const HARMFUL = 'Phishing, malware and suspicious mail.';

/** What every dashboard shows. A report looks back, so it also says what became of the period's events. */
export function Figures({ dashboard, isReport }: { dashboard: Dashboard; isReport?: boolean }) {
  const { period, trends, events, targets, senders, coverage } = dashboard;
  return (
    <>
      <Tiles dashboard={dashboard} />
      {trends.length === 0 && (
        <Surface>
          <EmptyState icon={<ChartColumn />} title="Nothing came in during this period">
            Choose a longer one, or connect an app.
          </EmptyState>
        </Surface>
      )}
      <Pairs>
        {trends.map((trend) => (
          <TrendChart key={trend.total.id} trend={trend} period={period} />
        ))}
      </Pairs>
      <Pairs>
        {events && (
          <>
            <Section title="Open events by severity">
              <Ranking figures={events.open_by_severity} color={severityColor} empty="No event is open" />
            </Section>
            {isReport ? (
              <Section title="Events raised in the period">
                <Ranking figures={events.raised_by_state} empty="None was raised" />
              </Section>
            ) : (
              <Section title="Open events by type">
                <Ranking figures={events.open_by_type} empty="No event is open" />
              </Section>
            )}
          </>
        )}
        {trends.some(({ total }) => total.id === 'email') && (
          <>
            <Section title="Most-targeted users" description={HARMFUL}>
              <Ranking figures={targets} empty="Nobody was sent any" />
            </Section>
            <Section title="Top sender domains" description="As that mail gave them. They may be forged.">
              <Ranking figures={senders} empty="None in this period" />
            </Section>
          </>
        )}
      </Pairs>
      {coverage.length > 0 && <Coverage rows={coverage} />}
    </>
  );
}
