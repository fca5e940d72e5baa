import { DataTable, EmptyState, QueryBoundary, Section } from '@postern/ui';
import { COLUMNS } from '../apps/columns';
import { useApps } from '../apps/useApps';
import { AppLink } from '../lib/AppLink';
import { useTenant } from '../tenant/context';

/** Of one app, or of all. Those in trouble come first. */
export function ConnectorHealth({ only }: { only?: string }) {
  const tenant = useTenant();
  const query = useApps({ live: true });
  if (!tenant.can('apps.read')) return null;
  return (
    <Section title="Connector health" flush>
      <QueryBoundary query={query}>
        {({ apps }) => (
          <DataTable
            label="Connector health"
            columns={[COLUMNS.name, COLUMNS.health, COLUMNS.lastSync]}
            rows={apps
              .filter(({ type, state, name }) => type === 'connector' && state === 'enabled' && name === (only ?? name))
              .toSorted((one, other) => Number(one.health === 'ok') - Number(other.health === 'ok'))}
            rowKey={({ name }) => name}
            minWidth="30rem"
            empty={
              <EmptyState
                title="No connector is enabled"
                action={<AppLink to={tenant.path('apps')}>Open the App Store</AppLink>}
              />
            }
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
