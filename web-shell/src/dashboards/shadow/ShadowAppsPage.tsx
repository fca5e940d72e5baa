import {
  Badge,
  Box,
  DataTable,
  EmptyState,
  HStack,
  Notice,
  PageHeader,
  Pager,
  QueryBoundary,
  Surface,
  TabBar,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { Radar } from 'lucide-react';
import { Link } from 'react-router';
import { unwrap } from '../../api/client';
import { Page } from '../../layout/Page';
import { AppLink, RowLink } from '../../lib/AppLink';
import { BackLink } from '../../lib/BackLink';
import { mentions } from '../../lib/mentions';
import { SearchBox } from '../../lib/SearchBox';
import { useUrlState } from '../../lib/useUrlState';
import { useTenant, useTenantQuery } from '../../tenant/context';
import { Count, exactly } from '../Count';
import { Decide } from './Decide';
import { emailsOf, grantsOf, STATUSES, useFinders, useShadowTitle, type ShadowApp } from './words';

const PAGE_SIZE = 50;

function Risks({ app }: { app: ShadowApp }) {
  if (app.risks.length === 0) return <Text color="fg.subtle">–</Text>;
  return (
    <HStack gap="1" wrap="wrap">
      {app.has_new_risks && <Badge colorPalette="red">New since its review</Badge>}
      {[...new Set(app.risks.map(({ reason }) => reason))].map((reason) => (
        <Badge key={reason} colorPalette="orange" maxW="full">
          <Untrusted truncate>{reason}</Untrusted>
        </Badge>
      ))}
    </HStack>
  );
}

const COLUMNS: Column<ShadowApp>[] = [
  {
    id: 'name',
    header: 'App',
    width: '22%',
    cell: ({ id, name, category, domain }) => (
      <>
        <Box asChild fontWeight="medium">
          <RowLink to={id}>
            <Untrusted truncate>{name}</Untrusted>
          </RowLink>
        </Box>
        <Untrusted truncate color="fg.muted" fontSize="xs">
          {[category, domain].filter(Boolean).join(' · ')}
        </Untrusted>
      </>
    ),
  },
  { id: 'risks', header: 'Risky access', cell: (app) => <Risks app={app} /> },
  {
    id: 'users',
    header: 'Users',
    width: '6rem',
    align: 'end',
    cell: (app) => <AppLink to={app.id}>{app.is_for_everybody ? 'Everybody' : exactly(app.user_count)}</AppLink>,
  },
  {
    id: 'emails',
    header: 'Emails',
    width: '4.5rem',
    align: 'end',
    cell: (app) => <Count count={app.email_count} query={emailsOf(app)} label={`Emails from ${app.name}`} />,
  },
  {
    id: 'grants',
    header: 'Grants',
    width: '4.5rem',
    align: 'end',
    cell: (app) => <Count count={app.grant_count} query={grantsOf(app)} label={`Grants to ${app.name}`} />,
  },
  { id: 'first', header: 'First seen', width: '7.5rem', cell: (app) => <Time value={app.first_seen_at} relative /> },
  { id: 'last', header: 'Last seen', width: '7.5rem', cell: (app) => <Time value={app.last_seen_at} relative /> },
  { id: 'decide', header: '', width: '10rem', align: 'end', cell: (app) => <Decide app={app} inRow /> },
];

function Review({ apps }: { apps: ShadowApp[] }) {
  const url = useUrlState();
  const [status, search] = [url.get('status') || 'new', url.get('search')];
  const found = apps.filter((app) => mentions([app.name, app.domain, app.category], search));
  const rows = found.filter((app) => app.status === status);
  const last = Math.max(Math.ceil(rows.length / PAGE_SIZE) - 1, 0);
  const page = Math.min(Math.max(Math.trunc(Number(url.get('page'))) || 0, 0), last);
  const turn = (to: number) => (to < 0 || to > last ? undefined : () => url.set({ page: String(to) }));
  return (
    <>
      <TabBar aria-label="Status">
        {Object.entries(STATUSES).map(([value, { label }]) => (
          <Link
            key={value}
            to={`?${new URLSearchParams({ status: value, ...(search && { search }) })}`}
            aria-current={value === status ? 'page' : undefined}
          >
            {label} ({exactly(found.filter((app) => app.status === value).length)})
          </Link>
        ))}
      </TabBar>
      <HStack>
        <SearchBox label="Search apps" value={search} onChange={(next) => url.set({ search: next, page: '' })} />
      </HStack>
      <Surface>
        <DataTable
          label="Outside apps"
          columns={COLUMNS}
          rows={rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)}
          rowKey={({ id }) => id}
          minWidth="62rem"
          hotkeys
          empty={
            <EmptyState icon={<Radar />} title={apps.length > 0 ? 'No app here' : 'No outside app has been seen yet'}>
              {apps.length === 0 && 'Apps appear as sign-up mail, account notices and OAuth grants come in.'}
            </EmptyState>
          }
        />
        {last > 0 && <Pager onPrevious={turn(page - 1)} onNext={turn(page + 1)} />}
      </Surface>
    </>
  );
}

export default function ShadowAppsPage() {
  const [tenant, title, finder] = [useTenant(), useShadowTitle(), useFinders()?.[0]];
  const query = useTenantQuery(['shadow-apps'], (api) => unwrap(api.GET('/api/v1/shadow-apps')), { staleTime: 0 });
  return (
    <Page title={title}>
      <BackLink to={tenant.path('dashboards')}>Dashboards</BackLink>
      <PageHeader
        title={<Untrusted>{title}</Untrusted>}
        description="Outside apps that your people use, inferred from their mail and from OAuth grants."
      />
      {finder && finder.state !== 'enabled' && (
        <Notice tone="warning" action={<AppLink to={tenant.appPath(finder.name)}>Open the app</AppLink>}>
          Its engine is disabled, so no further app is found.
        </Notice>
      )}
      <QueryBoundary query={query} lines={6}>
        {({ apps }) => <Review apps={apps} />}
      </QueryBoundary>
    </Page>
  );
}
