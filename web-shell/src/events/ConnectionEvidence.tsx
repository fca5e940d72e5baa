import { Button, EmptyState, QueryBoundary, Section } from '@postern/ui';
import { Link } from 'react-router';
import { useAppDetails } from '../apps/useApps';
import { ConnectionCard } from '../connections/ConnectionCard';
import { useTenant } from '../tenant/context';
import type { SecurityEvent } from './words';

export function ConnectionEvidence({ event }: { event: SecurityEvent }) {
  const tenant = useTenant();
  const query = useAppDetails(event.app_id);
  const toApp = (
    <Button asChild size="2xs">
      <Link to={tenant.appPath(event.app_id)}>Open the app</Link>
    </Button>
  );
  return (
    <Section title="The connection" description="The event closes by itself once it syncs again." actions={toApp} flush>
      <QueryBoundary query={query} lines={5}>
        {({ app, connections }) => {
          const connection = connections.find(({ id }) => id === event.entity_id);
          return connection ? (
            <ConnectionCard app={app} connection={connection} />
          ) : (
            <EmptyState title="It has been removed" />
          );
        }}
      </QueryBoundary>
    </Section>
  );
}
