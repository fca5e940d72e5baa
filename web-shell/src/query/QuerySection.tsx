import { Button, DataTable, EmptyState, formatLarge, QueryBoundary, Section, type Column } from '@postern/ui';
import { Link } from 'react-router';
import { unwrap } from '../api/client';
import type { Condition } from '../api/types';
import { RowLink } from '../lib/AppLink';
import { useTenant, useTenantQuery } from '../tenant/context';
import { Cell } from './results/Cell';
import { toAddress } from './selection';
import { useQueryConfig } from './useQueryConfig';

const SHOWN = 10;

interface QuerySectionProps {
  title: string;
  type: string;
  condition: Condition;
  /** The width of each field's column. The first one leads to the row's profile, if its type has one. */
  widths: Record<string, string | undefined>;
  /** The field of time that puts the newest first. */
  newestBy: string;
  empty: string;
}

/** The first rows of a query, with the way to all of them. */
export function QuerySection({ title, type, condition, widths, newestBy, empty }: QuerySectionProps) {
  const tenant = useTenant();
  const config = useQueryConfig(type).data;
  const selection = {
    query_entity_type: type,
    condition,
    columns: Object.keys(widths).map((db_id) => ({ db_id })),
    sort_by: [{ db_id: newestBy, order: 'desc' as const }],
  };
  const body = { ...selection, columns: [{ db_id: 'entity_id' }, ...selection.columns], size: SHOWN };
  const query = useTenantQuery(['list', body], (api) => unwrap(api.POST('/api/v1/query/execute', { body })));
  const profile = config?.entity_types.find(({ id }) => id === type)?.profile;
  const columns = Object.entries(widths).map(([id, width], at): Column<Record<string, unknown>> => {
    const field = config?.fields.find((field) => field.id === id);
    const cell = (row: Record<string, unknown>) => {
      const value = <Cell field={field} value={row[id]} />;
      return at === 0 && profile ? (
        <RowLink to={tenant.path(`${profile}/${String(row.entity_id)}`)}>{value}</RowLink>
      ) : (
        value
      );
    };
    return { id, width, header: field?.label ?? '', cell };
  });
  const all = !!query.data?.total_rows && (
    <Button asChild size="2xs">
      <Link to={tenant.path(`queries/new${toAddress(selection)}`)}>
        Open {formatLarge(query.data.total_rows)}
        {query.data.total_is_capped && '+'} as a query
      </Link>
    </Button>
  );
  return (
    <Section title={title} actions={all} flush>
      <QueryBoundary query={query}>
        {({ rows }) => (
          <DataTable
            label={title}
            columns={columns}
            rows={rows}
            rowKey={(row) => String(row.entity_id)}
            empty={<EmptyState title={empty} />}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
