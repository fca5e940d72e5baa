import { EmptyState, QueryBoundary, Section } from '@postern/ui';
import { unwrap } from '../api/client';
import { TimelineList } from '../email/Timeline';
import { useTenantQuery } from '../tenant/context';

export function History({ id }: { id: string }) {
  const query = useTenantQuery(
    ['item history', id],
    (api) => unwrap(api.GET('/api/v1/items/{id}/history', { params: { path: { id } } })),
    { live: true, staleTime: 0 },
  );
  return (
    <Section
      title="History"
      description="What policies and analysts have done to it, and how its exposure has changed."
    >
      <QueryBoundary query={query} lines={4}>
        {({ rows }) => (rows.length > 0 ? <TimelineList entries={rows} /> : <EmptyState title="Nothing yet" />)}
      </QueryBoundary>
    </Section>
  );
}
