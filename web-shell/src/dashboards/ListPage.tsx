import {
  Box,
  Center,
  Grid,
  Heading,
  HStack,
  PageHeader,
  QueryBoundary,
  Stack,
  Surface,
  Text,
  Untrusted,
} from '@postern/ui';
import { FileText, Globe, LayoutDashboard, Radar, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { App } from '../api/types';
import { useBrand } from '../app/brand';
import { AppIcon } from '../apps/AppIcon';
import { useApps } from '../apps/useApps';
import { HealthBadge } from '../connections/HealthBadge';
import { Page } from '../layout/Page';
import { useTenant } from '../tenant/context';
import { Anchor, Count } from './Count';
import { holdings, openEvents } from './holdings';
import { useShadowTitle } from './shadow/words';
import { useStatistics } from './useDashboard';

const CARDS = { gap: '3', templateColumns: 'repeat(auto-fill, minmax(min(16rem, 100%), 1fr))' };

function Card({ path, icon, title, children }: { path: string; icon: ReactNode; title: string; children: ReactNode }) {
  const tenant = useTenant();
  return (
    <Surface position="relative" p="4" _hover={{ borderColor: 'border.emphasized' }}>
      <HStack gap="3" mb="3">
        {icon}
        <Anchor
          to={tenant.path(path)}
          minW="0"
          fontWeight="semibold"
          _after={{ content: '""', position: 'absolute', inset: '0' }}
        >
          <Untrusted>{title}</Untrusted>
        </Anchor>
      </HStack>
      {children}
    </Surface>
  );
}

function Overall({
  path,
  icon: Icon,
  title,
  children,
}: {
  path: string;
  icon: LucideIcon;
  title: string;
  children: string;
}) {
  const icon = (
    <Center boxSize="8" rounded="l2" bg="accent.subtle" color="accent.fg">
      <Icon />
    </Center>
  );
  return (
    <Card path={path} icon={icon} title={title}>
      <Text color="fg.muted">{children}</Text>
    </Card>
  );
}

function AppCards({ apps }: { apps: App[] }) {
  const mayReadEvents = useTenant().can('events.read');
  return (
    <QueryBoundary query={useStatistics()}>
      {(statistics) => (
        <Grid {...CARDS}>
          {apps.map((app) => {
            const { name, label, health } = app;
            const figures = [
              ...(mayReadEvents ? [openEvents(name, statistics[name])] : []),
              ...holdings(name, statistics[name]),
            ];
            return (
              <Card key={name} path={`dashboards/apps/${name}`} icon={<AppIcon app={app} size="8" />} title={label}>
                <Stack gap="1">
                  {figures.map((figure) => (
                    <HStack key={figure.id} justify="space-between">
                      <Text color="fg.muted">{figure.label}</Text>
                      <Box position="relative">
                        <Count {...figure} label={`${label}, ${figure.label}`} />
                      </Box>
                    </HStack>
                  ))}
                  {health && (
                    <HStack justify="space-between">
                      <Text color="fg.muted">Health</Text>
                      <HealthBadge health={health} />
                    </HStack>
                  )}
                </Stack>
              </Card>
            );
          })}
        </Grid>
      )}
    </QueryBoundary>
  );
}

export default function ListPage() {
  return (
    <Page title="Dashboards">
      <PageHeader title="Dashboards" description="What is happening, across all apps and in each." />
      <Grid {...CARDS}>
        <Overall path="dashboards/main" icon={LayoutDashboard} title={useBrand().dashboards.main}>
          Trends, open events, the most-targeted users, coverage and connector health.
        </Overall>
        <Overall path="heat-map" icon={Globe} title="Login heat map">
          Where people sign in from, and where attempts fail.
        </Overall>
        <Overall path="dashboards/shadow-it" icon={Radar} title={useShadowTitle()}>
          The outside apps that your people use, and what those can reach.
        </Overall>
        <Overall path="dashboards/summary" icon={FileText} title="Summary Report">
          A period’s figures, to print or to have mailed on a schedule.
        </Overall>
      </Grid>
      <Heading as="h2" size="sm" mt="2">
        Active apps
      </Heading>
      <QueryBoundary query={useApps({ live: true })}>
        {({ apps }) => <AppCards apps={apps.filter(({ is_saas, state }) => is_saas && state === 'enabled')} />}
      </QueryBoundary>
    </Page>
  );
}
