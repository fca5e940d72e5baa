import { UiProvider } from '@postern/ui';
import type { ReactNode } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { Values } from '../builder/Values';
import type { FieldInfo, OperatorInfo } from '../selection';
import { Cell } from './Cell';

const COUNT: FieldInfo = {
  ...{ id: 'count', label: 'Count', group: 'General', type: 'number', width: 120 },
  ...{ hidden: false, is_list: false, multi_selection: false, operators: ['is'], field_values: [] },
};
const SEVERITY: FieldInfo = {
  ...COUNT,
  multi_selection: true,
  field_values: [
    { value: '4', label: 'High' },
    { value: '5', label: 'Critical' },
  ],
};

const drawn = (node: ReactNode) =>
  renderToStaticMarkup(<UiProvider>{node}</UiProvider>).replace(/<style.*?<\/style>/gs, '');

test.each([
  ['Critical', 5, SEVERITY],
  ['9', 9, SEVERITY],
  ['5,000', 5000, COUNT],
  ['2 KB', 2048, { ...COUNT, unit: 'bytes' }],
])('a cell shows %j for the number %i', (text, value, field) => {
  expect(drawn(<Cell field={field} value={value} />).replace(/<[^>]*>/g, '')).toBe(text);
});

test('a level is picked by its name, and any other number is typed', () => {
  const operator = { id: 'is', arity: 1, is_list: false } as OperatorInfo;
  const editor = (field: FieldInfo) => drawn(<Values {...{ field, operator }} values={[4]} onChange={() => {}} />);
  expect(editor(SEVERITY)).toContain('<option value="4" selected="">High</option>');
  expect(editor(COUNT)).toContain('type="number"');
});
