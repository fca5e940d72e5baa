import { Badge, DataTable, formatCount, QueryBoundary, Section, Untrusted, type Column } from '@postern/ui';
import { unwrap } from '../api/client';
import type { EmailProfile, RowOf } from '../api/types';
import { MutedTime } from '../lib/MutedTime';
import { useTenantQuery } from '../tenant/context';
import { useFirst } from './useFirst';

const ROUTE = '/api/v1/sql_queries/common/clicktime_protection_scan_clicks';
const CLICKS_AT_FIRST = 10;

type Click = RowOf<typeof ROUTE>;

const OUTCOMES: Record<Click['outcome'], { label: string; palette: string }> = {
  redirected: { label: 'Let through', palette: 'gray' },
  warned: { label: 'Warned', palette: 'yellow' },
  proceeded: { label: 'Went on anyway', palette: 'orange' },
  blocked: { label: 'Blocked', palette: 'red' },
};

const COLUMNS: Column<Click>[] = [
  {
    id: 'who',
    header: 'Who and what',
    cell: ({ recipient, is_scanner, url, ip_address, user_agent }) => (
      <>
        <Untrusted truncate color={is_scanner ? 'fg.muted' : undefined}>
          {is_scanner ? `Link scanner (${recipient})` : recipient}
        </Untrusted>
        {[url, [ip_address, user_agent].filter(Boolean).join(' · ')].map((line, at) => (
          <Untrusted key={at} truncate fontSize="xs" color="fg.muted">
            {line}
          </Untrusted>
        ))}
      </>
    ),
  },
  {
    id: 'outcome',
    header: 'Outcome',
    width: '8.5rem',
    cell: ({ outcome }) => <Badge colorPalette={OUTCOMES[outcome].palette}>{OUTCOMES[outcome].label}</Badge>,
  },
  {
    id: 'at',
    header: 'Time',
    width: '9.5rem',
    cell: ({ clicked_at }) => <MutedTime value={clicked_at} />,
  },
];

/** Who followed the rewritten links: people first, then link scanners. Draws nothing until someone has. */
export function Clicks({ email }: { email: EmailProfile }) {
  const params = { query: { entity_id: email.entityId } };
  const query = useTenantQuery(
    ['clicks', email.entityId],
    async (api) => (await unwrap(api.GET(ROUTE, { params }))).rows,
    { staleTime: 0 },
  );
  const by = (isScanner: boolean) => query.data?.filter(({ is_scanner }) => is_scanner === isScanner) ?? [];
  const [ofPeople, ofScanners] = [by(false), by(true)];
  const [rows, more] = useFirst([...ofPeople, ...ofScanners], CLICKS_AT_FIRST);
  if (query.isPending || query.data?.length === 0) return null;
  const summary = `${formatCount(ofPeople.length, 'click')} by people, ${ofScanners.length} by link scanners`;
  return (
    <Section title="Clicks" description={query.data && summary} flush>
      <QueryBoundary query={query} lines={2}>
        {() => (
          <DataTable
            label="Clicks"
            columns={COLUMNS}
            rows={rows}
            minWidth="28rem"
            rowKey={(click) => String(rows.indexOf(click))}
          />
        )}
      </QueryBoundary>
      {more}
    </Section>
  );
}
