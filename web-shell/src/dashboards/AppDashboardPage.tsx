import { Button, humanise, PageHeader, QueryBoundary, Section, Untrusted } from '@postern/ui';
import { Link, useParams } from 'react-router';
import { NotFound } from '../app/NotFound';
import { useApps } from '../apps/useApps';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { PanelSections } from '../panels/PanelSection';
import { usePanels } from '../panels/usePanels';
import { useTenant } from '../tenant/context';
import { exposureColor } from './colors';
import { ConnectorHealth } from './ConnectorHealth';
import { Figures, Pairs } from './Figures';
import { exposures, holdings } from './holdings';
import { PeriodPicker } from './PeriodPicker';
import { Ranking } from './Ranking';
import { useDashboard, useStatistics } from './useDashboard';

function Holdings({ name }: { name: string }) {
  return (
    <QueryBoundary query={useStatistics()}>
      {(statistics) => (
        <Pairs>
          <Section title="Brought in so far">
            <Ranking figures={holdings(name, statistics[name])} empty="Nothing yet" />
          </Section>
          {exposures(name, statistics[name]).length > 0 && (
            <Section title="Files by exposure">
              <Ranking figures={exposures(name, statistics[name])} color={exposureColor} empty="No files" />
            </Section>
          )}
        </Pairs>
      )}
    </QueryBoundary>
  );
}

function AppDashboard({ name }: { name: string }) {
  const tenant = useTenant();
  const apps = useApps().data?.apps;
  const app = apps?.find((app) => app.name === name);
  const widgets = usePanels('dashboard_widget').filter(({ plugin }) => plugin === app?.plugin_id);
  const [dashboard, statistics] = [useDashboard(name), useStatistics().data];
  // An app that has left the store keeps its figures.
  if (apps && !app && statistics && !Object.hasOwn(statistics, name)) return <NotFound />;
  const label = app?.label ?? humanise(name);
  return (
    <Page title={label}>
      <BackLink to={tenant.path('dashboards')}>Dashboards</BackLink>
      <PageHeader
        title={<Untrusted>{label}</Untrusted>}
        actions={
          <>
            <PeriodPicker />
            {app && (
              <Button asChild>
                <Link to={tenant.appPath(name)}>About this app</Link>
              </Button>
            )}
          </>
        }
      />
      <QueryBoundary query={dashboard} lines={8}>
        {(figures) => <Figures dashboard={figures} />}
      </QueryBoundary>
      <Holdings name={name} />
      <Pairs>
        {app?.type === 'connector' && app.state === 'enabled' && <ConnectorHealth only={name} />}
        <PanelSections panels={widgets} />
      </Pairs>
    </Page>
  );
}

export default function AppDashboardPage() {
  const { app = '' } = useParams();
  return <AppDashboard key={app} name={app} />;
}
