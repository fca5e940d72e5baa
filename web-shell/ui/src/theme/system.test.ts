import { expect, test } from 'vitest';
import { system } from './system';

test('dialogs and tooltips lie above overlays and menus', () => {
  const layers = ['overlay', 'dropdown', 'modal', 'tooltip'].map((name): unknown => system.token(`zIndex.${name}`));
  expect(layers).toEqual([1000, 1000, 1100, 1100]);
});
