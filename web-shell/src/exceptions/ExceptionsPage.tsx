import { EmptyState, PageHeader, QueryBoundary, Surface, TabBar } from '@postern/ui';
import { ListFilter } from 'lucide-react';
import { Link, useParams } from 'react-router';
import { unwrap } from '../api/client';
import { Page } from '../layout/Page';
import { SharedBlocksNotice } from '../msp/SharedBlocksNotice';
import { useTenant, useTenantQuery } from '../tenant/context';
import { ToolExceptions } from './ToolExceptions';

export default function ExceptionsPage() {
  const tenant = useTenant();
  const wanted = useParams().tool;
  const query = useTenantQuery(['exception types'], (api) => unwrap(api.GET('/api/v1/exception_types')));
  return (
    <Page title="Exceptions">
      <PageHeader
        title="Exceptions"
        description="Each affects only its own engine. The most specific one wins, and a block wins a tie."
      />
      <SharedBlocksNotice />
      <QueryBoundary query={query} lines={6}>
        {({ tools }) => {
          const current = wanted ? tools.find(({ tool }) => tool === wanted) : tools[0];
          return (
            <>
              <TabBar aria-label="Engines" mt="-2">
                {tools.map(({ tool, label }) => (
                  <Link
                    key={tool}
                    to={tenant.path(`exceptions/${tool}`)}
                    aria-current={tool === current?.tool ? 'page' : undefined}
                  >
                    {label}
                  </Link>
                ))}
              </TabBar>
              {current ? (
                <ToolExceptions key={current.tool} tool={current} />
              ) : (
                <Surface>
                  <EmptyState icon={<ListFilter />} title="No exceptions can be made here">
                    An engine gets a tab once it is enabled, if it takes exceptions.
                  </EmptyState>
                </Surface>
              )}
            </>
          );
        }}
      </QueryBoundary>
    </Page>
  );
}
