import { Button, HStack, Notice, PageHeader, QueryBoundary, Untrusted } from '@postern/ui';
import { useMemo } from 'react';
import { Link, useParams } from 'react-router';
import { unwrap } from '../../api/client';
import { hasStatus } from '../../api/errors';
import { NotFound } from '../../app/NotFound';
import { Page } from '../../layout/Page';
import { BackLink } from '../../lib/BackLink';
import { LocationCredits } from '../../logins/sources';
import { RunningActionsButton } from '../../reports/RunningActionsButton';
import { ScheduleButton } from '../../reports/ScheduleButton';
import { useTenant, useTenantQuery } from '../../tenant/context';
import { Results } from '../results/Results';
import { QueryBadges } from '../saved/badges';
import { readSelection, runnable, type SavedQuery } from '../selection';
import { useQueryConfig } from '../useQueryConfig';
import { Conditions } from './Conditions';
import { SaveButtons } from './SaveButtons';
import { useDraft } from './useDraft';

function Builder({ saved }: { saved?: SavedQuery }) {
  const tenant = useTenant();
  const stored = useMemo(() => readSelection(saved), [saved]);
  const { draft, isDamaged, change, reset } = useDraft(stored);
  const config = useQueryConfig(draft.query_entity_type, draft.include_copies ?? true);
  // Until an entity type's own config has come, the last one's must not fill in its columns.
  const current = config.isPlaceholderData && config.data?.domain !== draft.query_entity_type ? undefined : config.data;
  const selection = useMemo(() => current && runnable(draft, current), [draft, current]);
  const isChanged = !!saved && !!current && JSON.stringify(selection) !== JSON.stringify(runnable(stored, current));
  const label = saved?.label ?? 'New query';
  // Schedules and running actions work on what is saved, which should be what is on screen.
  const obstacle = isChanged ? 'Save or discard your changes first.' : undefined;
  return (
    <Page title={label}>
      <BackLink to={tenant.path('queries')}>Queries</BackLink>
      <PageHeader
        title={<Untrusted>{label}</Untrusted>}
        aside={saved && <QueryBadges query={saved} isChanged={isChanged} />}
        description={saved?.description && <Untrusted>{saved.description}</Untrusted>}
        actions={
          <HStack wrap="wrap">
            {isChanged && (
              <Button variant="ghost" onClick={reset}>
                Discard changes
              </Button>
            )}
            {saved && <RunningActionsButton queryId={saved.id} obstacle={obstacle} />}
            {saved && <ScheduleButton queryId={saved.id} label={label} obstacle={obstacle} />}
            {selection && tenant.can('queries.manage') && (
              <SaveButtons saved={saved} selection={selection} isChanged={isChanged} onSaved={reset} />
            )}
          </HStack>
        }
      />
      {isDamaged && <Notice tone="warning">The query in this link is cut off or damaged, so it was not used.</Notice>}
      {hasStatus(config.error, 422) && (
        <Button asChild alignSelf="start">
          <Link to={tenant.path('queries/new')}>Start a new query</Link>
        </Button>
      )}
      <QueryBoundary query={config} lines={6}>
        {(shown) => <Conditions draft={draft} config={shown} isLoading={!current} onChange={change} />}
      </QueryBoundary>
      {current && selection && (
        <Results
          key={current.domain}
          selection={selection}
          config={current}
          label={saved?.label ?? 'Query'}
          queryId={saved?.id}
          onChange={change}
        />
      )}
      {current?.domain === 'login' && <LocationCredits />}
    </Page>
  );
}

function SavedBuilder({ id }: { id: string }) {
  const query = useTenantQuery(['query', id], (api) =>
    unwrap(api.GET('/api/v1/query/{id}', { params: { path: { id } } })),
  );
  if (hasStatus(query.error, 404)) return <NotFound />;
  return <QueryBoundary query={query}>{(saved) => <Builder saved={saved} />}</QueryBoundary>;
}

export default function BuilderPage() {
  const { id = 'new' } = useParams();
  return id === 'new' ? <Builder /> : <SavedBuilder key={id} id={id} />;
}
