import { expect, test } from 'vitest';
import { ceiling, stepNames } from './axes';
import { readPeriod } from './period';

test('the top of a chart is round, and so is its half', () => {
  expect([0, 1, 3, 9, 10, 11, 47, 1001].map(ceiling)).toEqual([2, 2, 4, 10, 10, 12, 60, 1200]);
});

test('a day in India is named after the day that it mostly covers', () => {
  expect(stepNames({ step: 'day', time_zone: 'Asia/Kolkata' }).long('2026-01-04T18:00:00Z')).toBe('Jan 5');
});

test('periods reach back over the turn of the year', () => {
  const period = (value: string) => readPeriod((name) => (name === 'period' ? value : ''), new Date(2026, 0, 3));
  expect(period('7d')).toMatchObject({ from: '2025-12-28', to: '2026-01-03' });
  expect(period('month')).toMatchObject({ from: '2025-12-01', to: '2025-12-31' });
  expect(period('nonsense').choice).toBe('30d');
});
