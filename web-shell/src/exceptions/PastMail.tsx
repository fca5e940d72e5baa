import {
  Box,
  EmptyState,
  formatCount,
  Loading,
  Notice,
  Pager,
  Section,
  Select,
  Stack,
  Text,
  VERDICTS,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import type { Schemas } from '../api/types';
import { EmailRows } from '../email/EmailRows';
import { useSettled } from '../lib/useSettled';
import { useTenantQuery } from '../tenant/context';
import { ofTool, type Draft, type Tool } from './kinds';
import { hasConditions } from './RuleFields';
import { useChoices } from './useChoices';

const PAGE_SIZE = 20;
const DEFAULT_PERIOD = '6M';
const UNITS: Record<string, string> = { D: 'day', W: 'week', M: 'month', Y: 'year' };

function periodLabel(period: string) {
  const unit = UNITS[period.slice(-1)];
  return unit ? formatCount(parseInt(period), unit) : 'All time';
}

function tally({ total_rows, verdicts, is_capped }: Schemas['Preview']) {
  const counts = Object.entries(VERDICTS).flatMap(([verdict, { label }]) =>
    verdicts[verdict] ? `${verdicts[verdict]} ${label.toLowerCase()}` : [],
  );
  return `${is_capped ? 'At least ' : ''}${formatCount(total_rows, 'email')}: ${counts.join(', ')}`;
}

function Matches({ tool, draft, period }: { tool: Tool; draft: Draft; period: string }) {
  const search = JSON.stringify([draft, period]);
  const [turned, setTurned] = useState({ search, page: 0 });
  const page = turned.search === search ? turned.page : 0;
  const { data, error, isPlaceholderData } = useTenantQuery(
    ['exception preview', tool.tool, search, page],
    (api, signal) =>
      unwrap(
        api.POST('/api/v1/{tool}/exception_search', {
          params: ofTool(tool),
          body: { ...draft, date_received: period, page },
          signal,
        }),
      ),
    { keepPrevious: true },
  );
  // A value that is half typed is refused too, which deserves no alarm.
  if (hasStatus(error, 403)) return <EmptyState title="No preview">Your role cannot search links.</EmptyState>;
  if (error) return <EmptyState title="No preview">{error.message}</EmptyState>;
  if (!data) return <Loading />;
  if (data.total_rows === 0) {
    return <EmptyState title={`It matches no mail ${data.is_capped ? 'among the newest' : 'of this period'}`} />;
  }
  const rule = draft.exception_payload?.rule;
  const needsProof = draft.list === 'allow-list' && rule && !rule.allow_unauthenticated;
  const heldBack = needsProof ? data.rows.filter((row) => !row.is_authenticated).length : 0;
  const turn = (by: number) => () => setTurned({ search, page: page + by });
  return (
    <>
      <Text px="4" py="2" fontSize="xs" color="fg.muted">
        {tally(data)}
      </Text>
      {heldBack > 0 && (
        <Stack px="2" pb="2">
          <Notice tone="warning">
            It would not allow {heldBack} of those shown, because the sender is not authenticated.
          </Notice>
        </Stack>
      )}
      <Box maxH="64" overflowY="auto">
        <EmailRows label="Matching emails" rows={data.rows} stale={isPlaceholderData} inNewTab />
      </Box>
      <Pager
        onPrevious={page > 0 ? turn(-1) : undefined}
        onNext={(page + 1) * PAGE_SIZE < data.total_rows ? turn(1) : undefined}
      >
        Page {page + 1} of {Math.ceil(data.total_rows / PAGE_SIZE)}
      </Pager>
    </>
  );
}

/** What a draft would have matched, as it is typed. */
export function PastMail({ tool, draft }: { tool: Tool; draft: Draft }) {
  const periods = useChoices(tool).data?.periods ?? [DEFAULT_PERIOD];
  const [period, setPeriod] = useState(DEFAULT_PERIOD);
  const settled = useSettled(draft);
  const isFilled = settled.exception_str?.trim() || hasConditions(settled.exception_payload?.rule);
  return (
    <Section
      title="Past mail that it matches"
      flush
      actions={
        <Select
          aria-label="Period"
          width="28"
          options={periods.map((value) => ({ value, label: periodLabel(value) }))}
          value={period}
          onChange={({ target }) => setPeriod(target.value)}
        />
      }
    >
      {isFilled ? <Matches tool={tool} draft={settled} period={period} /> : <EmptyState title="It shows as you type" />}
    </Section>
  );
}
