import { PageHeader, QueryBoundary } from '@postern/ui';
import { useBrand } from '../app/brand';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { PanelSections } from '../panels/PanelSection';
import { usePanels } from '../panels/usePanels';
import { useTenant } from '../tenant/context';
import { ConnectorHealth } from './ConnectorHealth';
import { Figures, Pairs } from './Figures';
import { PeriodPicker } from './PeriodPicker';
import { useDashboard } from './useDashboard';

export default function MainPage() {
  const tenant = useTenant();
  const title = useBrand().dashboards.main;
  return (
    <Page title={title}>
      <BackLink to={tenant.path('dashboards')}>Dashboards</BackLink>
      <PageHeader
        title={title}
        description="All apps together. Every number leads to the rows behind it."
        actions={<PeriodPicker />}
      />
      <QueryBoundary query={useDashboard()} lines={8}>
        {(dashboard) => <Figures dashboard={dashboard} />}
      </QueryBoundary>
      <Pairs>
        <ConnectorHealth />
        <PanelSections panels={usePanels('dashboard_widget')} />
      </Pairs>
    </Page>
  );
}
