import {
  Box,
  Button,
  EmptyState,
  Flex,
  formatCount,
  Grid,
  HStack,
  IconButton,
  Loading,
  Notice,
  PageHeader,
  QueryBoundary,
  Surface,
  Text,
  Time,
} from '@postern/ui';
import { Earth, RefreshCw, Upload } from 'lucide-react';
import { useMemo } from 'react';
import { useSearchParams } from 'react-router';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { AppLink } from '../lib/AppLink';
import { DialogButton } from '../lib/DialogButton';
import { useTenant } from '../tenant/context';
import { Places, PlaceUsers } from './Details';
import { Filters } from './Filters';
import { ImportDialog } from './ImportDialog';
import { OUTCOME_COLORS } from './paint';
import { merge, zoomsIn, type Place } from './places';
import { LocationCredits, useLoginSources } from './sources';
import { useSets } from './useSets';
import { useView } from './view';
import { WorldMap } from './WorldMap';

type Sources = Schemas['LoginSources'];

const idOf = (place: Place) => place.coordinates || 'unknown';

function Key({ outcome, count }: { outcome: keyof typeof OUTCOME_COLORS; count: number }) {
  return (
    <HStack gap="1.5">
      <Box boxSize="2.5" rounded="full" bg={OUTCOME_COLORS[outcome]} />
      {count.toLocaleString('en-US')} {outcome}
    </HStack>
  );
}

function HeatMap({ apps, has_locator }: Sources) {
  const [tenant, view, [params]] = [useTenant(), useView(), useSearchParams()];
  const { url, filter } = view;
  const { sets, failures, isLoading, isFetching } = useSets(apps, filter);
  const places = useMemo(() => merge(sets), [sets]);
  const chosen = places.find((place) => idOf(place) === url.get('place'));
  const unknown = places.find(({ coordinates }) => !coordinates);
  const sum = (part: 'count' | 'failed') => places.reduce((sum, place) => sum + place[part], 0);
  const countedAt = sets.map(({ time_stamp }) => time_stamp).sort()[0];
  const viewKey = JSON.stringify(filter);
  const linkTo = (place: Place) => `?${new URLSearchParams({ ...Object.fromEntries(params), place: idOf(place) })}`;
  const reload = () => void tenant.refresh();
  return (
    <>
      <Flex gap="2" align="center" wrap="wrap">
        <Filters apps={apps} view={view} />
        <Text ms="auto" fontSize="xs" color="fg.muted">
          {countedAt && (
            <>
              Counted at <Time value={countedAt} />
            </>
          )}
        </Text>
        <IconButton aria-label="Refresh" title="Refresh" loading={isFetching} onClick={reload}>
          <RefreshCw />
        </IconButton>
      </Flex>
      {failures.map(({ app, fail, error }) => (
        <Notice
          key={`${app.app_id} ${fail}`}
          tone="error"
          action={
            <Button size="2xs" onClick={reload}>
              Try again
            </Button>
          }
        >
          {app.label}: the {fail ? 'failed' : 'successful'} logins could not be loaded. {error.message}
        </Notice>
      ))}
      {unknown && !has_locator && (
        <Notice>
          Logins that came without coordinates need a location database. An operator installs one, and locates them, by
          running <code>postern geoip install</code> on the server.
        </Notice>
      )}
      <Grid templateColumns={{ base: 'minmax(0, 1fr)', xl: 'minmax(0, 1fr) 24rem' }} gap="4" alignItems="start">
        <Surface>
          <WorldMap
            places={places}
            zoomsIn={zoomsIn(sets)}
            viewKey={isLoading ? undefined : viewKey}
            chosen={chosen?.coordinates}
            onChoose={(place) => url.set({ place: idOf(place) })}
          />
          <Flex
            role="group"
            aria-label="Legend"
            px="4"
            py="2"
            columnGap="4"
            wrap="wrap"
            fontSize="xs"
            borderTopWidth="1px"
          >
            {filter.fail !== true && <Key outcome="successful" count={sum('count') - sum('failed')} />}
            {filter.fail !== false && <Key outcome="failed" count={sum('failed')} />}
            {unknown && (
              <AppLink to={linkTo(unknown)}>{formatCount(unknown.count, 'login')} of unknown location</AppLink>
            )}
            <Text color="fg.muted" flex="1" whiteSpace="nowrap">
              A larger mark has more logins
            </Text>
            <LocationCredits />
          </Flex>
        </Surface>
        {chosen ? (
          <PlaceUsers key={idOf(chosen)} place={chosen} filter={filter} onClose={() => url.set({ place: '' })} />
        ) : isLoading && places.length === 0 ? (
          <Loading lines={6} />
        ) : (
          <Places key={viewKey} places={places} filter={filter} linkTo={linkTo} />
        )}
      </Grid>
    </>
  );
}

export default function HeatMapPage() {
  const tenant = useTenant();
  const query = useLoginSources();
  const importable = tenant.can('entities.import') ? query.data?.apps : undefined;
  const upload = importable && (
    <DialogButton dialog={(close) => <ImportDialog apps={importable} onClose={close} />}>
      <Upload /> Import sign-ins
    </DialogButton>
  );
  return (
    <Page title="Login heat map">
      <PageHeader title="Login heat map" actions={upload} />
      <QueryBoundary query={query} lines={8}>
        {(sources) => {
          const apps = sources.apps.filter(({ is_on_map }) => is_on_map);
          if (apps.length > 0) return <HeatMap {...sources} apps={apps} />;
          return (
            <Surface>
              <EmptyState icon={<Earth />} title="No logins yet">
                Connect an app that reports them in the <AppLink to={tenant.path('apps')}>App Store</AppLink>, or import
                a sign-in export.
              </EmptyState>
            </Surface>
          );
        }}
      </QueryBoundary>
    </Page>
  );
}
