import {
  Badge,
  Button,
  DataTable,
  EmptyState,
  formatPeriod,
  HStack,
  PageHeader,
  Pager,
  QueryBoundary,
  Stack,
  Surface,
  TabBar,
  Text,
  Time,
  Untrusted,
  VerdictBadge,
  type Column,
} from '@postern/ui';
import { MailQuestion } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Subject } from '../email/Subject';
import { Page } from '../layout/Page';
import { RowLink } from '../lib/AppLink';
import { usePaging } from '../lib/usePaging';
import { useUrlState } from '../lib/useUrlState';
import { RelayNotice } from '../reports/RelayNotice';
import { useTenant, useTenantQuery } from '../tenant/context';
import { DeclineDialog, ReleaseDialog } from './AnswerDialogs';
import { Sla } from './Sla';

type Request = Schemas['RestoreRequest'];

const WAITING = { state: 'requested', label: 'Waiting', empty: 'Nobody is waiting' } as const;
const TABS = [
  WAITING,
  { state: 'restored', label: 'Released', empty: 'No request has led to a release yet' },
  { state: 'declined', label: 'Declined', empty: 'No request has been declined' },
] as const;

function Message({ request }: { request: Request }) {
  const to = useTenant().entityPath('email', request.email_id);
  return (
    <>
      <RowLink to={to}>
        <Subject truncate fontWeight="medium">
          {request.subject}
        </Subject>
      </RowLink>
      <Untrusted truncate color="fg.muted">
        {request.from_address}
      </Untrusted>
    </>
  );
}

function Requester({ request: { requester, commentary, earlier_decline_reason } }: { request: Request }) {
  return (
    <Stack gap="0">
      <Untrusted truncate>{requester}</Untrusted>
      {commentary && (
        <Untrusted lineClamp={3} color="fg.muted">
          {commentary}
        </Untrusted>
      )}
      {earlier_decline_reason && (
        <Untrusted truncate dir="ltr" fontSize="xs" color="orange.fg">
          {`Declined before: ${earlier_decline_reason}`}
        </Untrusted>
      )}
    </Stack>
  );
}

const ANSWER: Column<Request> = {
  id: 'answer',
  header: 'Answered by',
  width: '20%',
  cell: ({ answered_by, decline_reason }) => (
    <>
      <Untrusted truncate>{answered_by ?? ''}</Untrusted>
      <Untrusted lineClamp={3} color="fg.muted">
        {decline_reason ?? ''}
      </Untrusted>
    </>
  ),
};

export default function RequestsPage() {
  const tenant = useTenant();
  const wanted = useUrlState().get('state');
  const tab = TABS.find(({ state }) => state === wanted) ?? WAITING;
  const paging = usePaging();
  const query = useTenantQuery(
    ['restore requests', tab.state, paging.cursor],
    (api) =>
      unwrap(
        api.GET('/api/v1/restore-requests', {
          params: { query: { state: tab.state, after: paging.cursor || undefined } },
        }),
      ),
    { live: true, staleTime: 0 },
  );
  // Held here, so that a dialog outlives its row when a colleague answers first.
  const [open, setOpen] = useState<{ request: Request; Dialog: typeof ReleaseDialog }>();

  const actions: Column<Request> = {
    id: 'actions',
    header: '',
    width: '11rem',
    cell: (request) => (
      <HStack justify="end" gap="1.5">
        <Button onClick={() => setOpen({ request, Dialog: DeclineDialog })}>Decline</Button>
        {tenant.can('entities.quarantine') && (
          <Button onClick={() => setOpen({ request, Dialog: ReleaseDialog })}>Release</Button>
        )}
      </HStack>
    ),
  };
  const columns: Column<Request>[] = [
    { id: 'message', header: 'Message', cell: (request) => <Message request={request} /> },
    { id: 'verdict', header: 'Verdict', width: '7.5rem', cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
    { id: 'requester', header: 'Asked by', cell: (request) => <Requester request={request} /> },
    { id: 'asked', header: 'Asked', width: '8rem', cell: (request) => <Time value={request.requested_at} relative /> },
    {
      id: 'sla',
      header: 'SLA',
      width: '9.5rem',
      cell: (request) => <Sla request={request} now={query.dataUpdatedAt} />,
    },
    ...(tab !== WAITING ? [ANSWER] : tenant.can('events.manage') ? [actions] : []),
  ];
  const { waiting = 0, overdue = 0, sla_seconds } = query.data ?? {};

  return (
    <Page title="Restore requests">
      <PageHeader
        title="Restore requests"
        aside={overdue > 0 && <Badge colorPalette="red">{overdue} overdue</Badge>}
        description={
          <Text>
            People ask here for mail that is held. {sla_seconds && `The SLA is ${formatPeriod(sla_seconds)}.`}
          </Text>
        }
      />
      <RelayNotice what="Sign-in links and answers" />
      <TabBar aria-label="States" mt="-2">
        {TABS.map(({ state, label }) => (
          <Link key={state} to={`?state=${state}`} aria-current={state === tab.state ? 'page' : undefined}>
            {label} {state === 'requested' && waiting > 0 && <Badge>{waiting}</Badge>}
          </Link>
        ))}
      </TabBar>
      <Surface>
        <QueryBoundary query={query}>
          {({ requests, next }) => (
            <>
              <DataTable
                label="Restore requests"
                columns={columns}
                rows={requests}
                rowKey={({ id }) => id}
                minWidth="60rem"
                hotkeys
                empty={<EmptyState icon={<MailQuestion />} title={tab.empty} />}
              />
              {(next ?? paging.cursor) && <Pager {...paging.pager(next)} />}
            </>
          )}
        </QueryBoundary>
      </Surface>
      {open && <open.Dialog request={open.request} onClose={() => setOpen(undefined)} />}
    </Page>
  );
}
