import { useState } from 'react';
import { readPreference, writePreference } from '../lib/preferences';

export const COLOR_MODES = ['system', 'light', 'dark'];

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
let mode = readPreference('color-mode') ?? 'system';

function apply() {
  document.documentElement.classList.toggle('dark', mode === 'system' ? systemIsDark.matches : mode === 'dark');
}

export function followColorMode() {
  apply();
  systemIsDark.addEventListener('change', apply);
  // Paper is always light.
  addEventListener('beforeprint', () => document.documentElement.classList.remove('dark'));
  addEventListener('afterprint', apply);
}

function choose(next: string) {
  mode = next;
  writePreference('color-mode', next);
  apply();
}

export function useColorMode() {
  const [current, setCurrent] = useState(mode);
  const set = (next: string) => {
    choose(next);
    setCurrent(next);
  };
  return [current, set] as const;
}
