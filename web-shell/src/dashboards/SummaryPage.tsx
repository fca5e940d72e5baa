import { Box, Button, HStack, PageHeader, QueryBoundary, Untrusted } from '@postern/ui';
import { Printer } from 'lucide-react';
import { useBrandName } from '../app/brand';
import { Logo } from '../layout/Logo';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { ScheduleButton } from '../reports/ScheduleButton';
import { useTenant } from '../tenant/context';
import { ConnectorHealth } from './ConnectorHealth';
import { Figures } from './Figures';
import { PeriodPicker } from './PeriodPicker';
import { useDashboard } from './useDashboard';

const TITLE = 'Summary Report';
const SCREEN_ONLY = { display: 'none' };

export default function SummaryPage() {
  const [tenant, brand] = [useTenant(), useBrandName()];
  const query = useDashboard();
  const period = query.data?.period;
  return (
    <Page title={TITLE} narrow>
      <Box display="contents" _print={SCREEN_ONLY}>
        <BackLink to={tenant.path('dashboards')}>Dashboards</BackLink>
      </Box>
      <Box display="none" _print={{ display: 'block' }}>
        <Logo />
      </Box>
      <PageHeader
        title={TITLE}
        description={
          period && (
            <>
              {brand} for <Untrusted>{tenant.name}</Untrusted>, {period.from} to {period.to} ({period.time_zone})
            </>
          )
        }
        actions={
          <HStack wrap="wrap" _print={SCREEN_ONLY}>
            <PeriodPicker />
            <ScheduleButton label={`the ${TITLE}`} />
            <Button onClick={() => print()}>
              <Printer /> Print
            </Button>
          </HStack>
        }
      />
      <QueryBoundary query={query} lines={8}>
        {(dashboard) => <Figures dashboard={dashboard} isReport />}
      </QueryBoundary>
      <ConnectorHealth />
    </Page>
  );
}
