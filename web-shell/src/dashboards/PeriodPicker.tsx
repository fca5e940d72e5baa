import { HStack, Input, Select, Text } from '@postern/ui';
import { useUrlState } from '../lib/useUrlState';
import { CUSTOM, PRESETS, readPeriod } from './period';

const OPTIONS = [...PRESETS, { value: CUSTOM, label: 'Other days' }];

export function PeriodPicker() {
  const url = useUrlState();
  const { choice, from, to } = readPeriod(url.get);
  const choose = (period: string) =>
    url.set(period === CUSTOM ? { period: '', from, to } : { period, from: '', to: '', time_zone: '' });
  // Uncontrolled, as a date that is half typed has no value.
  const day = (name: string, label: string, value: string) => (
    <Input
      type="date"
      size="xs"
      w="34"
      aria-label={label}
      max="2100-12-31"
      defaultValue={value}
      onChange={({ target }) => target.value >= '1973' && url.set({ [name]: target.value }, { replace: true })}
    />
  );
  return (
    <HStack wrap="wrap">
      {choice === CUSTOM && (
        <>
          {day('from', 'First day', from)}
          <Text color="fg.muted">to</Text>
          {day('to', 'Last day', to)}
        </>
      )}
      <Select
        aria-label="Period"
        width="36"
        options={OPTIONS}
        value={choice}
        onChange={({ target }) => choose(target.value)}
      />
    </HStack>
  );
}
