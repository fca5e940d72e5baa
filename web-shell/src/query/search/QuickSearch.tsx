import {
  Box,
  Button,
  chakra,
  Dialog,
  ErrorNotice,
  Flex,
  formatLarge,
  Input,
  Stack,
  Text,
  Time,
  Untrusted,
  VerdictBadge,
  type Verdict,
} from '@postern/ui';
import { useQueries } from '@tanstack/react-query';
import { useMemo, useRef, useState, type KeyboardEvent } from 'react';
import { Link } from 'react-router';
import { unwrap } from '../../api/client';
import type { Membership, Schemas } from '../../api/types';
import { AppLink } from '../../lib/AppLink';
import { useSettled } from '../../lib/useSettled';
import { openTenant, type Tenant } from '../../tenant/context';
import { toAddress } from '../selection';
import { MIN_LENGTH, searchesFor, type Search } from './searches';

const SHOWN = 5;
const TITLES = { email: 'subject', file: 'name', message: 'channel_name' } as const;
const ASKED = 'Sender, subject, file name, channel, Message-ID, hash or URL';
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

interface Hit {
  entity_id: string;
  verdict: Verdict;
  received_at: string;
  from: string | null;
  subject?: string;
  name?: string;
  channel_name?: string;
  owner?: string | null;
}

const HitLink = chakra(Link, {
  base: {
    display: 'grid',
    gridTemplateColumns: { base: '6.5rem 1fr', md: '6.5rem minmax(0, 3fr) minmax(0, 2fr) 7.5rem' },
    alignItems: 'center',
    gap: '3',
    px: '2',
    py: '1.5',
    rounded: 'l2',
    outline: 'none!',
    _hover: { bg: 'bg.muted' },
    _focus: { bg: 'accent.subtle' },
  },
});

const selectionOf = ({ type, condition }: Search) => ({ query_entity_type: type, condition, include_copies: false });

function Hits({ tenant, search, page }: { tenant: Tenant; search: Search; page: Schemas['QueryPage'] }) {
  return (
    <Box as="section" aria-label={search.title}>
      <Flex px="2" pb="1" justify="space-between" fontSize="xs" color="fg.muted">
        {search.title}
        <AppLink to={tenant.path(`queries/new${toAddress(selectionOf(search))}`)}>
          Open {formatLarge(page.total_rows)}
          {page.total_is_capped && '+'} as a query
        </AppLink>
      </Flex>
      {(page.rows as unknown as Hit[]).map((hit) => (
        <HitLink key={hit.entity_id} data-hit to={tenant.entityPath(search.type, hit.entity_id)}>
          <div>
            <VerdictBadge verdict={hit.verdict} />
          </div>
          <Untrusted truncate fontWeight="medium">
            {hit[TITLES[search.type]] || '(none)'}
          </Untrusted>
          <Untrusted truncate hideBelow="md" color="fg.muted">
            {hit.from ?? hit.owner ?? ''}
          </Untrusted>
          <Box hideBelow="md" color="fg.muted">
            <Time value={hit.received_at} />
          </Box>
        </HitLink>
      ))}
    </Box>
  );
}

/** It takes a membership, as it also opens on pages that are outside any tenant. */
export default function QuickSearch({ membership, onClose }: { membership: Membership; onClose: () => void }) {
  const tenant = useMemo(() => openTenant(membership), [membership]);
  const box = useRef<HTMLDivElement>(null);
  const [text, setText] = useState('');
  const settled = useSettled(text);
  const searches = searchesFor(settled, tenant.can('content.read'));
  const answers = useQueries({
    queries: searches.map((search) => {
      const ids = [
        'entity_id',
        'verdict',
        'received_at',
        'from',
        TITLES[search.type],
        ...(search.type === 'file' ? ['owner'] : []),
      ];
      const body = { ...selectionOf(search), columns: ids.map((db_id) => ({ db_id })), size: SHOWN };
      return {
        queryKey: ['tenant', tenant.name, 'search', body],
        queryFn: ({ signal }: { signal: AbortSignal }) =>
          unwrap(tenant.api.POST('/api/v1/query/execute', { body, signal })),
      };
    }),
  });
  const error = answers.find((answer) => answer.error)?.error ?? null;
  const isSearching = settled !== text || answers.some(({ isPending }) => isPending);
  const hasHits = answers.some(({ data }) => data?.rows.length);

  function onKeyDown(event: KeyboardEvent) {
    const stops = [...(box.current?.querySelectorAll<HTMLElement>('input, [data-hit]') ?? [])];
    const [at, step] = [stops.findIndex((stop) => stop === event.target), STEPS[event.key]];
    if (event.key === 'Enter' && at === 0 && !isSearching && !event.nativeEvent.isComposing) stops[1]?.click();
    if (!step) return;
    event.preventDefault();
    stops[at + step]?.focus();
  }
  function status() {
    if (text.trim().length < MIN_LENGTH) return 'Type three characters or more. Links may be defanged.';
    return isSearching ? 'Searching…' : 'Nothing matches.';
  }
  return (
    <Dialog title="Quick search" wide onClose={onClose}>
      <Stack
        ref={box}
        gap="4"
        onKeyDown={onKeyDown}
        onClick={({ target }) => target instanceof Element && target.closest('a') && onClose()}
      >
        <Input
          size="md"
          autoComplete="off"
          spellCheck={false}
          aria-label={ASKED}
          placeholder={ASKED}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <ErrorNotice error={error} />
        {searches.map((search, index) => {
          const page = answers[index]?.data;
          return !!page?.rows.length && <Hits key={search.title} tenant={tenant} search={search} page={page} />;
        })}
        <Flex justify="space-between" align="center" color="fg.muted">
          <Text role="status">{hasHits ? '↓ ↑ to move, Enter to open' : !error && status()}</Text>
          <Button onClick={onClose}>Close</Button>
        </Flex>
      </Stack>
    </Dialog>
  );
}
