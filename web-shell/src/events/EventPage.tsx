import {
  ErrorNotice,
  Flex,
  Notice,
  PageHeader,
  QueryBoundary,
  Section,
  Select,
  Text,
  Time,
  Untrusted,
} from '@postern/ui';
import { ShieldX } from 'lucide-react';
import { useParams } from 'react-router';
import { unwrap } from '../api/client';
import { isNoSuchEntity } from '../api/errors';
import type { Schemas } from '../api/types';
import { NotFound } from '../app/NotFound';
import { Columns } from '../layout/Columns';
import { Page } from '../layout/Page';
import { AppLink } from '../lib/AppLink';
import { BackLink } from '../lib/BackLink';
import { DialogButton } from '../lib/DialogButton';
import { AnomalyEvidence } from '../logins/AnomalyEvidence';
import { ScanColumn } from '../scan/ScanColumn';
import { TaskProgress } from '../tasks/TaskProgress';
import { useTenant, useTenantQuery } from '../tenant/context';
import { Activity } from './Activity';
import { BlockOffers } from './BlockOffers';
import { Campaign, CampaignRecipients } from './Campaign';
import { ConnectionEvidence } from './ConnectionEvidence';
import { ConfirmDialog, DeclineDialog } from './decisionDialogs';
import { EmailEvidence, FileEvidence, MessageEvidence } from './Evidence';
import { Reports } from './Reports';
import { useAssignees, useTriage } from './useTriage';
import { EVENT_TYPES, Severity, STATE_OPTIONS, StateBadge, titleOf, type EventState } from './words';

type Details = Schemas['EventDetails'];

function Decisions({ details }: { details: Details }) {
  const tenant = useTenant();
  const { event, campaign } = details;
  if (event.entity_type !== 'email' || !tenant.can('events.manage')) return null;
  const isWaiting = event.waiting_reports > 0;
  const isDue = isWaiting || campaign.variants.some((variant) => variant.is_suggested && !variant.is_confirmed);
  const canConfirm = tenant.can('entities.classify') && tenant.can('entities.quarantine');
  return (
    <>
      {isWaiting && (
        <DialogButton dialog={(close) => <DeclineDialog details={details} onClose={close} />}>
          Not phishing
        </DialogButton>
      )}
      {canConfirm && (isWaiting || event.event_type !== 'dlp') && (
        <DialogButton primary={isDue} dialog={(close) => <ConfirmDialog details={details} onClose={close} />}>
          <ShieldX /> {event.task_id && !isDue ? 'Confirm more' : 'Confirm'}
        </DialogButton>
      )}
    </>
  );
}

function Status({ details: { event } }: { details: Details }) {
  const tenant = useTenant();
  const triage = useTriage();
  const assignees = useAssignees();
  const event_ids = [event.id];
  const isListed = !event.assignee || assignees.some(({ value }) => value === event.assignee);
  const former = isListed ? [] : [{ value: event.assignee ?? '', label: event.assignee ?? '' }];
  const disabled = !tenant.can('events.manage');
  return (
    <>
      <Flex columnGap="4" rowGap="2" align="center" wrap="wrap" mt="-2">
        <Severity value={event.severity} />
        <Text>{EVENT_TYPES[event.event_type]}</Text>
        <Text color="fg.muted">
          Raised <Time value={event.created_at} />
        </Text>
        <Text flex="1" whiteSpace="nowrap">
          {event.entity_type !== 'connection' && (
            <AppLink to={`${tenant.path('events')}?state=all&campaign=${event.campaign}`}>
              {event.entity_type === 'anomaly' ? 'Events like it' : 'Events of its campaign'}
            </AppLink>
          )}
        </Text>
        <Flex gap="2">
          <Select
            aria-label="State"
            width="8.5rem"
            disabled={disabled}
            options={STATE_OPTIONS}
            value={event.state}
            onChange={({ target }) => triage.mutate({ event_ids, state: target.value as EventState })}
          />
          <Select
            aria-label="Assignee"
            width="13rem"
            disabled={disabled}
            options={[{ value: '', label: 'Unassigned' }, ...assignees, ...former]}
            value={event.assignee ?? ''}
            onChange={({ target }) => triage.mutate({ event_ids, assignee: target.value })}
          />
        </Flex>
      </Flex>
      <ErrorNotice error={triage.error} />
      {event.waiting_reports > 0 && !!triage.data?.unanswered.length && (
        <Notice tone="warning">A reporter waits for an answer. Choose “Confirm” or “Not phishing” first.</Notice>
      )}
    </>
  );
}

function EventView({ details }: { details: Details }) {
  const tenant = useTenant();
  const { event, history, reports, campaign } = details;
  const isUntraced = reports.some((report) => report.event_id === event.id && !report.email_id);
  const isScanned = ['email', 'file', 'message'].includes(event.entity_type);
  const shown = tenant.can('entities.read') ? event.entity_type : undefined;
  return (
    <>
      <PageHeader
        title={<Untrusted>{titleOf(event)}</Untrusted>}
        aside={<StateBadge state={event.state} size="md" />}
        description={shown !== 'email' && <Untrusted dir="ltr">{event.summary}</Untrusted>}
        actions={<Decisions details={details} />}
      />
      <Status details={details} />
      {isUntraced && (
        <Notice tone="warning">
          The original is not among the mail that has been seen here, so the evidence is the forward.{' '}
          {event.party && <Untrusted>{`It names ${event.party} as the sender.`}</Untrusted>}
        </Notice>
      )}
      {shown && event.task_id && (
        <Section title="Quarantine">
          <TaskProgress key={event.task_id} id={event.task_id} />
        </Section>
      )}
      <Columns
        aside={
          <>
            {shown && isScanned && <ScanColumn entityId={event.entity_id} />}
            {shown && event.task_id && tenant.can('exceptions.manage') && (
              <Section title="Block more of it">
                <BlockOffers event={event} />
              </Section>
            )}
            <Activity eventId={event.id} history={history} />
          </>
        }
      >
        {reports.length > 0 && <Reports reports={reports} />}
        {!shown && isScanned && <Notice>Your role does not include the {event.entity_type} itself.</Notice>}
        {shown === 'email' && (
          <EmailEvidence id={event.entity_id} isForward={isUntraced}>
            {campaign.variants.length > 0 && <Campaign campaign={campaign} />}
            {campaign.variants.length > 0 && <CampaignRecipients eventId={event.id} />}
          </EmailEvidence>
        )}
        {shown === 'file' && <FileEvidence id={event.entity_id} />}
        {shown === 'message' && <MessageEvidence id={event.entity_id} />}
        {event.entity_type === 'connection' && tenant.can('apps.read') && <ConnectionEvidence event={event} />}
        {details.anomaly && <AnomalyEvidence anomaly={details.anomaly} />}
      </Columns>
    </>
  );
}

export default function EventPage() {
  const { id = '' } = useParams();
  const tenant = useTenant();
  const query = useTenantQuery(
    ['event', id],
    (api) => unwrap(api.GET('/api/v1/events/{id}', { params: { path: { id } } })),
    { live: true },
  );
  if (isNoSuchEntity(query.error)) return <NotFound>This tenant has no such event.</NotFound>;
  return (
    <Page title={query.data ? titleOf(query.data.event) : 'Event'}>
      <BackLink to={tenant.path('events')}>Events</BackLink>
      <QueryBoundary key={id} query={query} lines={10}>
        {(details) => <EventView details={details} />}
      </QueryBoundary>
    </Page>
  );
}
