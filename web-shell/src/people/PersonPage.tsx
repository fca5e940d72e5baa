import { Badge, Box, EmptyState, Flex, formatCount, PageHeader, QueryBoundary, Section, Untrusted } from '@postern/ui';
import { UserRound, Users } from 'lucide-react';
import { useParams } from 'react-router';
import { unwrap } from '../api/client';
import { isNoSuchEntity } from '../api/errors';
import type { Schemas } from '../api/types';
import { NotFound } from '../app/NotFound';
import { Columns } from '../layout/Columns';
import { Page } from '../layout/Page';
import { AppLink } from '../lib/AppLink';
import { BackLink } from '../lib/BackLink';
import { UserTimeline } from '../logins/UserTimeline';
import { QuerySection } from '../query/QuerySection';
import { anyOf, where } from '../query/selection';
import { useTenant, useTenantQuery } from '../tenant/context';
import { Accounts } from './Accounts';

type Person = Schemas['PersonProfile'];

const KINDS = { user: 'User', group: 'Group' };
const FILE_COLUMNS = { name: undefined, verdict: '7.5rem', exposure: '7rem', received_at: '9.5rem' };
const LOGIN_COLUMNS = { at: '9.5rem', is_success: '6rem', ip_address: undefined, city: undefined, source: undefined };

function Entries({
  title,
  entries,
  total = entries.length,
}: {
  title: string;
  entries: Person['groups'];
  total?: number;
}) {
  const tenant = useTenant();
  const description = total > entries.length && `The first ${entries.length} of ${formatCount(total, 'member')}.`;
  return (
    <Section title={title} description={description} flush>
      <Box as="ul" maxH="xl" overflowY="auto">
        {entries.map(({ entityId, kind, name, email }) => (
          <Flex
            as="li"
            key={entityId}
            px="4"
            py="2"
            gap="2"
            align="center"
            color="fg.muted"
            _notFirst={{ borderTopWidth: '1px' }}
          >
            {kind === 'group' ? <Users /> : <UserRound />}
            <AppLink to={tenant.entityPath(kind, entityId)}>
              <Untrusted>{name}</Untrusted>
            </AppLink>
            <Untrusted truncate flex="1" minW="0" fontSize="xs">
              {email ?? ''}
            </Untrusted>
          </Flex>
        ))}
      </Box>
      {entries.length === 0 && <EmptyState title="None" />}
    </Section>
  );
}

/** Files and logins name people by address. */
function Doings({ person }: { person: Person }) {
  const addresses = [...(person.email ? [person.email] : []), ...person.aliases];
  if (!useTenant().can('entities.read') || addresses.length === 0) return null;
  const named = (field: string) => anyOf(...addresses.map((address) => where(field, 'is', address)));
  const files = { type: 'file', widths: FILE_COLUMNS, newestBy: 'received_at', empty: 'None in the connected apps' };
  return (
    <>
      {person.kind === 'user' && (
        <>
          <UserTimeline id={person.entityId} />
          <QuerySection title="Their files" condition={named('owner')} {...files} />
          <QuerySection
            title="Logins"
            type="login"
            condition={named('user')}
            widths={LOGIN_COLUMNS}
            newestBy="at"
            empty="No connected app has reported one"
          />
        </>
      )}
      <QuerySection title="Files shared with them" condition={named('shared_with')} {...files} />
    </>
  );
}

function Profile({ person }: { person: Person }) {
  const aliases = person.aliases.length > 0 && `also ${person.aliases.join(', ')}`;
  return (
    <>
      <PageHeader
        title={<Untrusted>{person.name}</Untrusted>}
        aside={<Badge size="md">{KINDS[person.kind]}</Badge>}
        description={<Untrusted>{[person.email, aliases].filter(Boolean).join(', ')}</Untrusted>}
      />
      <Columns
        aside={
          <>
            <Accounts person={person} />
            <Entries title="Member of" entries={person.groups} />
          </>
        }
      >
        {person.kind === 'group' && <Entries title="Members" entries={person.members} total={person.member_count} />}
        <Doings person={person} />
      </Columns>
    </>
  );
}

function PersonPage({ kind }: { kind: Person['kind'] }) {
  const { id = '' } = useParams();
  const tenant = useTenant();
  const query = useTenantQuery([kind, id], (api) =>
    unwrap(api.GET(`/api/v1/entity/${kind}/{id}`, { params: { path: { id } } })),
  );
  if (isNoSuchEntity(query.error)) return <NotFound>{`This tenant has no such ${kind}.`}</NotFound>;
  return (
    <Page title={query.data?.name ?? KINDS[kind]}>
      <BackLink to={tenant.path('settings/directory')}>Directory</BackLink>
      <QueryBoundary key={id} query={query} lines={8}>
        {(person) => <Profile person={person} />}
      </QueryBoundary>
    </Page>
  );
}

export const UserPage = () => <PersonPage kind="user" />;
export const GroupPage = () => <PersonPage kind="group" />;
