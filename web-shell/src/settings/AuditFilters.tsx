import { Button, Flex, Input, Select } from '@postern/ui';
import { useState } from 'react';
import { SearchBox } from '../lib/SearchBox';
import { usePaging } from '../lib/usePaging';
import { useUrlState } from '../lib/useUrlState';

const NAMES = ['text', 'actor', 'action', 'from', 'to'] as const;

/** The start of a day in the reader's own zone. */
function midnight(day: string, daysLater = 0) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + daysLater);
  return /^\d{4}-/.test(day) && !Number.isNaN(time.getTime()) ? time.toISOString() : undefined;
}

/** The search in the address bar, as both logs' routes take it. */
export function useAuditSearch() {
  const { get } = useUrlState();
  return {
    text: get('text') || undefined,
    actor: get('actor') || undefined,
    action: get('action') || undefined,
    from: midnight(get('from')),
    to: midnight(get('to'), 1),
    before: usePaging().cursor || undefined,
  };
}

/** `kinds` gives the labels of the beginnings of actions that can be chosen. */
export function AuditFilters({ kinds }: { kinds: Record<string, string> }) {
  const url = useUrlState();
  const set = (name: (typeof NAMES)[number], value: string) => url.set({ [name]: value, after: '' }, { replace: true });
  const [cleared, setCleared] = useState(0);
  function clear() {
    url.set(Object.fromEntries([...NAMES, 'after'].map((name) => [name, ''])));
    setCleared(cleared + 1);
  }
  const action = url.get('action');
  const actions = Object.entries({ '': 'Any action', ...(action && { [action]: action }), ...kinds });
  const day = (name: 'from' | 'to', label: string) => (
    <Flex as="label" align="center" gap="2" color="fg.muted">
      {label}
      <Input
        type="date"
        w="36"
        color="fg"
        // It keeps its own text, since typing a date passes through ones that are not complete.
        key={cleared}
        defaultValue={url.get(name)}
        onChange={({ target }) => set(name, target.value)}
      />
    </Flex>
  );
  return (
    <Flex gap="3" wrap="wrap" align="center">
      <SearchBox label="Search the log" value={url.get('text')} onChange={(text) => set('text', text)} />
      <SearchBox label="Who" isSecondary value={url.get('actor')} onChange={(actor) => set('actor', actor)} />
      <Select
        aria-label="Action"
        width="12rem"
        options={actions.map(([value, label]) => ({ value, label }))}
        value={action}
        onChange={({ target }) => set('action', target.value)}
      />
      {day('from', 'From')}
      {day('to', 'To')}
      {NAMES.some(url.get) && (
        <Button variant="ghost" onClick={clear}>
          Clear
        </Button>
      )}
    </Flex>
  );
}
