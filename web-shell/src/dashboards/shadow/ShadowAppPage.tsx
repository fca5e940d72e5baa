import {
  DataTable,
  EmptyState,
  FieldItem,
  FieldList,
  formatValue,
  Notice,
  PageHeader,
  QueryBoundary,
  Section,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { useParams } from 'react-router';
import { unwrap } from '../../api/client';
import type { Schemas } from '../../api/types';
import { Page } from '../../layout/Page';
import { RowLink } from '../../lib/AppLink';
import { BackLink } from '../../lib/BackLink';
import { where } from '../../query/selection';
import { useTenant, useTenantQuery } from '../../tenant/context';
import { Count, exactly, useRowsPath } from '../Count';
import { Decide } from './Decide';
import { emailsOf, grantsOf, StatusBadge, useShadowTitle, type ShadowApp } from './words';

type User = Schemas['ShadowAppUser'];

function Facts({ app }: { app: ShadowApp }) {
  return (
    <Section title="About">
      <FieldList>
        <FieldItem label="Category">{app.category && <Untrusted>{app.category}</Untrusted>}</FieldItem>
        <FieldItem label="Domain">{app.domain && <Untrusted>{app.domain}</Untrusted>}</FieldItem>
        <FieldItem label="First seen">
          <Time value={app.first_seen_at} />
        </FieldItem>
        <FieldItem label="Last seen">
          <Time value={app.last_seen_at} />
        </FieldItem>
        <FieldItem label="Emails">
          <Count count={app.email_count} query={emailsOf(app)} label="Emails" />
        </FieldItem>
        <FieldItem label="OAuth grants">
          <Count count={app.grant_count} query={grantsOf(app)} label="OAuth grants" />
        </FieldItem>
        {app.decided_at && (
          <FieldItem label="Reviewed">
            <Time value={app.decided_at} /> by <Untrusted>{app.decided_by ?? ''}</Untrusted>
          </FieldItem>
        )}
        {app.note && (
          <FieldItem label="Note">
            <Untrusted>{app.note}</Untrusted>
          </FieldItem>
        )}
      </FieldList>
    </Section>
  );
}

function Risks({ app }: { app: ShadowApp }) {
  const rowsPath = useRowsPath();
  const columns: Column<ShadowApp['risks'][number]>[] = [
    {
      id: 'reason',
      header: 'What it can do',
      cell: ({ reason, scope, client_id }) => (
        <RowLink to={rowsPath(grantsOf(app, where('client_id', 'is', client_id), where('scopes', 'contains', scope)))}>
          <Untrusted>{reason}</Untrusted>
        </RowLink>
      ),
    },
    { id: 'scope', header: 'Scope', cell: ({ scope }) => <Untrusted mono>{scope}</Untrusted> },
    { id: 'client', header: 'OAuth client', cell: ({ client_id }) => <Untrusted mono>{client_id}</Untrusted> },
  ];
  return (
    <Section title="Risky access" description="To end it, revoke the grant in the service that holds it." flush>
      <DataTable label="Risky access" columns={columns} rows={app.risks} rowKey={(_, at) => String(at)} />
    </Section>
  );
}

function Users({ app, users }: { app: ShadowApp; users: User[] }) {
  const columns: Column<User>[] = [
    {
      id: 'user',
      header: 'User',
      cell: ({ name, address }) => (
        <>
          {name && <Untrusted truncate>{name}</Untrusted>}
          <Untrusted truncate {...(name && { color: 'fg.muted', fontSize: 'xs' })}>
            {address}
          </Untrusted>
        </>
      ),
    },
    { id: 'sign-up', header: 'Sign-up mail', width: '7rem', cell: (user) => formatValue(user.has_signed_up) },
    {
      id: 'emails',
      header: 'Emails',
      width: '5rem',
      align: 'end',
      cell: ({ email_count, address }) => (
        <Count count={email_count} query={emailsOf(app, address)} label={`Emails to ${address}`} />
      ),
    },
    {
      id: 'grants',
      header: 'Grants',
      width: '5rem',
      align: 'end',
      cell: ({ grant_count, address }) => (
        <Count count={grant_count} query={grantsOf(app, where('user', 'is', address))} label={`Grants by ${address}`} />
      ),
    },
    { id: 'first', header: 'First seen', width: '9.5rem', cell: (user) => <Time value={user.first_seen_at} /> },
    { id: 'last', header: 'Last seen', width: '9.5rem', cell: (user) => <Time value={user.last_seen_at} /> },
  ];
  const isCut = users.length < app.user_count;
  return (
    <Section
      title="Users"
      description={isCut && `The ${exactly(users.length)} of ${exactly(app.user_count)} who were seen last.`}
      flush
    >
      <DataTable
        label="Users"
        columns={columns}
        rows={users}
        rowKey={({ address }) => address}
        minWidth="48rem"
        empty={<EmptyState title="No grant or email names one person" />}
      />
    </Section>
  );
}

export default function ShadowAppPage() {
  const [tenant, title, { id = '' }] = [useTenant(), useShadowTitle(), useParams()];
  const query = useTenantQuery(['shadow-app', id], (api) =>
    unwrap(api.GET('/api/v1/shadow-apps/{id}', { params: { path: { id } } })),
  );
  return (
    <Page title={query.data?.app.name ?? title} narrow>
      <BackLink to={tenant.path('dashboards/shadow-it')}>{title}</BackLink>
      <QueryBoundary query={query} lines={6}>
        {({ app, users }) => (
          <>
            <PageHeader
              title={<Untrusted>{app.name}</Untrusted>}
              aside={<StatusBadge status={app.status} />}
              actions={<Decide app={app} />}
            />
            {app.has_new_risks && <Notice tone="warning">It has gained risky access since it was reviewed.</Notice>}
            {app.is_for_everybody && <Notice>It has been granted access for the whole organisation.</Notice>}
            <Facts app={app} />
            {app.risks.length > 0 && <Risks app={app} />}
            <Users app={app} users={users} />
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
