import {
  Button,
  EmptyState,
  ErrorNotice,
  Grid,
  Heading,
  HStack,
  Notice,
  PageHeader,
  QueryBoundary,
  Select,
  Stack,
  Text,
} from '@postern/ui';
import { Blocks, RefreshCw } from 'lucide-react';
import { useEffect, useId } from 'react';
import { useLocation } from 'react-router';
import { unwrap } from '../api/client';
import type { App } from '../api/types';
import { Page } from '../layout/Page';
import { rememberList } from '../lib/BackLink';
import { mentions } from '../lib/mentions';
import { optionsOf } from '../lib/options';
import { SearchBox } from '../lib/SearchBox';
import { useUrlState } from '../lib/useUrlState';
import { useTenantMutation } from '../tenant/context';
import { AppTile } from './AppTile';
import { FAMILIES, shelves, type Shelf } from './shelves';
import { useApps } from './useApps';
import { publisherOf, STATES } from './words';

const FILTERS = [
  { field: 'family', label: 'Family', all: 'All families', choices: FAMILIES },
  { field: 'state', label: 'State', all: 'All states', choices: STATES },
] as const;

function Tiles({ category, apps }: Shelf) {
  const id = useId();
  return (
    <Stack as="section" aria-labelledby={id} gap="2" mt="1">
      <HStack align="baseline">
        <Heading as="h2" id={id} size="sm">
          {category.label}
        </Heading>
        <Text fontSize="xs" color="fg.subtle">
          {FAMILIES[category.family]}
        </Text>
      </HStack>
      <Grid as="ul" gap="3" templateColumns="repeat(auto-fill, minmax(min(19rem, 100%), 1fr))">
        {apps.map((app) => (
          <AppTile key={app.name} app={app} />
        ))}
      </Grid>
    </Stack>
  );
}

export default function StorePage() {
  const query = useApps();
  const url = useUrlState();
  const { pathname, search } = useLocation();
  useEffect(() => rememberList(pathname, search), [pathname, search]);
  const refresh = useTenantMutation((api) => unwrap(api.GET('/api/v1/apps', { params: { query: { refresh: true } } })));

  const isWanted = (app: App) =>
    FILTERS.every(({ field }) => ['', app[field]].includes(url.get(field))) &&
    mentions([app.name, app.label, app.description, publisherOf(app)], url.get('q'));

  return (
    <Page title="App Store">
      <PageHeader
        title="App Store"
        description="Connectors bring in mail and files, and engines judge them. Each runs in a sandbox."
        actions={
          <Button loading={refresh.isPending} onClick={() => refresh.mutate()}>
            <RefreshCw /> Check for updates
          </Button>
        }
      />
      <HStack wrap="wrap">
        <SearchBox label="Search apps" value={url.get('q')} onChange={(q) => url.set({ q }, { replace: true })} />
        {FILTERS.map(({ field, label, all, choices }) => (
          <Select
            key={field}
            aria-label={label}
            width="36"
            value={url.get(field)}
            onChange={(event) => url.set({ [field]: event.target.value })}
            options={optionsOf({ '': all, ...choices })}
          />
        ))}
      </HStack>
      <ErrorNotice error={refresh.error} />
      <QueryBoundary query={query} lines={6}>
        {(list) => {
          const shown = shelves(list, 'store', isWanted);
          return (
            <>
              {list.registry_errors.map((error) => (
                <Notice key={error} tone="warning">
                  Some apps may be missing. {error}
                </Notice>
              ))}
              {shown.map((shelf) => (
                <Tiles key={shelf.category.categoryId} {...shelf} />
              ))}
              {shown.length === 0 && <EmptyState icon={<Blocks />} title="No app matches" />}
            </>
          );
        }}
      </QueryBoundary>
    </Page>
  );
}
