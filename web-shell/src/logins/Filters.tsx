import { Input, Select } from '@postern/ui';
import type { Schemas } from '../api/types';
import { PERIODS, useView } from './view';

interface Props {
  apps: Schemas['LoginSources']['apps'];
  view: ReturnType<typeof useView>;
}

export function Filters({ apps, view: { url, range, filter } }: Props) {
  const sets = [
    { value: 'successful', label: 'All successful login events' },
    { value: 'failed', label: 'All failed login events' },
    ...apps.map(({ app_id, label }) => ({ value: `app:${app_id}`, label: `${label} login events` })),
  ];
  const choose = (value: string) =>
    url.set({ app: /^app:(.*)/.exec(value)?.[1] ?? '', show: value === 'failed' ? value : '', place: '' });
  const day = (name: 'from' | 'to', label: string) => (
    <Input
      type="date"
      aria-label={label}
      w="9.5rem"
      max="9998-12-31"
      defaultValue={url.get(name)}
      onChange={({ target }) => url.set({ [name]: target.value }, { replace: true })}
    />
  );
  return (
    <>
      <Select
        aria-label="Logins"
        width="17rem"
        options={sets}
        value={filter.module ? `app:${filter.module}` : filter.fail ? 'failed' : 'successful'}
        onChange={({ target }) => choose(target.value)}
      />
      <Select
        aria-label="Period"
        width="11rem"
        options={PERIODS}
        value={range}
        onChange={({ target }) => url.set({ period: target.value, from: '', to: '' })}
      />
      {range === 'custom' && day('from', 'First day')}
      {range === 'custom' && day('to', 'Last day')}
    </>
  );
}
