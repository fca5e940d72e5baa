import type { Dashboard } from './useDashboard';

const HOUR_MS = 3_600_000;

/** The least round number that holds `count`, and whose half is whole. */
export function ceiling(count: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
  const rounds = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * unit);
  return rounds.find((round) => round >= count && round % 2 === 0) ?? unit * 10;
}

/** What a step of a chart is called, by its start. */
export function stepNames({ step, time_zone: timeZone }: Pick<Dashboard['period'], 'step' | 'time_zone'>) {
  const day = new Intl.DateTimeFormat('en-US', { timeZone, month: 'short', day: 'numeric' });
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' });
  if (step === 'hour') {
    const short = (start: string) => clock.format(new Date(start));
    return { short, long: (start: string) => `${day.format(new Date(start))} ${short(start)}` };
  }
  // Where a zone is a fraction of an hour from UTC, a day's step starts just before its midnight.
  const short = (start: string) => day.format(Date.parse(start) + HOUR_MS);
  return { short, long: (start: string) => (step === 'week' ? `Week from ${short(start)}` : short(start)) };
}
