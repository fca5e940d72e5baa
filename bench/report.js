// Prints figures beside their targets.

import { basename } from 'node:path';
import { stdout } from 'node:process';

export const print = (line = '') => stdout.write(`${line}\n`);

export const among = (reports, verdicts) => reports.filter(({ verdict }) => verdicts.includes(verdict));

export const atLeast = (limit, unit = '%') => ({ text: `at least ${limit}${unit}`, met: (value) => value >= limit });
export const atMost = (limit, unit = '%') => ({ text: `at most ${limit}${unit}`, met: (value) => value <= limit });

export function figure(label, shown, { value, target, peer } = {}) {
  const notes = [target && `target ${target.text}: ${target.met(value) ? 'met' : 'MISSED'}`, peer].filter(Boolean);
  print(`  ${label.padEnd(52)}${String(shown).padEnd(23)} ${notes.join('; ')}`.trimEnd());
}

/** The share of the reports that have one of the verdicts. */
export function share(label, reports, verdicts, comparison) {
  const count = among(reports, verdicts).length;
  const value = (100 * count) / reports.length;
  figure(label, `${value.toFixed(2)}% (${count}/${reports.length})`, { value, ...comparison });
}

export function tally(label, reports) {
  const groups = [...Map.groupBy(reports, ({ verdict }) => verdict)].sort(([, a], [, b]) => b.length - a.length);
  figure(label, groups.map(([verdict, group]) => `${verdict} ${group.length}`).join(', '));
}

export function names(label, reports) {
  if (reports.length > 0) print(`  ${label}:`);
  for (const { path, verdict } of reports) print(`    ${basename(path, '.eml')} (${verdict})`);
}
