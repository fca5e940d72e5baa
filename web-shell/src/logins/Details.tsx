// Beside the map: its places, or the users at one of them.
import {
  Box,
  Button,
  DataTable,
  EmptyState,
  formatCount,
  IconButton,
  QueryBoundary,
  Section,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { UserRound, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, type To } from 'react-router';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { RowLink } from '../lib/AppLink';
import { where } from '../query/selection';
import { useTenant, useTenantQuery } from '../tenant/context';
import { COLLAPSE_AT, placeName, type Place } from './places';
import { loginsPath, type Filter } from './view';

const MAX_LISTED = 1000;

interface CountsProps<Row> {
  label: string;
  rows: Row[];
  total: number;
  filter: Filter;
  name: Column<Row>;
  counts: (row: Row) => { successful: number; failed: number };
  last?: Column<Row>;
}

/** The first ten rows, until it is opened. It has a column for each outcome that the filter leaves. */
function Counts<Row>({ label, rows, total, filter, name, counts, last }: CountsProps<Row>) {
  const [isOpen, setOpen] = useState(false);
  const column = (id: 'successful' | 'failed', header: string, width: string): Column<Row> => ({
    ...{ id, header, width, align: 'end' },
    cell: (row) => (
      <Text color={counts(row)[id] ? undefined : 'fg.subtle'}>{counts(row)[id].toLocaleString('en-US')}</Text>
    ),
  });
  const columns = [
    name,
    filter.fail !== true && column('successful', 'Successful', '5.75rem'),
    filter.fail !== false && column('failed', 'Failed', '4.5rem'),
    last,
  ].filter((column) => !!column);
  const listed = rows.slice(0, isOpen ? MAX_LISTED : COLLAPSE_AT);
  const more = total > MAX_LISTED ? `Show the first 1,000 of ${total.toLocaleString('en-US')}` : `Show all ${total}`;
  return (
    <>
      <Box maxH="max(32rem, 100vh - 21rem)" overflowY="auto">
        <DataTable
          {...{ label, columns }}
          rows={listed}
          rowKey={(_, at) => String(at)}
          minWidth="0"
          empty={<EmptyState title="No logins match" />}
        />
      </Box>
      {total > COLLAPSE_AT && (
        <Box borderTopWidth="1px" p="1">
          <Button variant="ghost" w="full" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Show fewer' : more}
          </Button>
        </Box>
      )}
    </>
  );
}

function OpenLogins({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Button asChild size="2xs">
      <Link to={useTenant().path(to)}>{children}</Link>
    </Button>
  );
}

export function Places({ places, filter, linkTo }: { places: Place[]; filter: Filter; linkTo: (place: Place) => To }) {
  const cell = (place: Place) => (
    <RowLink to={linkTo(place)}>
      <Untrusted truncate>{placeName(place)}</Untrusted>
    </RowLink>
  );
  return (
    <Section title="Places" actions={<OpenLogins to={loginsPath(filter)}>Open the logins</OpenLogins>} flush>
      <Counts
        label="Places"
        rows={places}
        total={places.length}
        filter={filter}
        name={{ id: 'place', header: 'Place', cell }}
        counts={({ count, failed }) => ({ successful: count - failed, failed })}
      />
    </Section>
  );
}

export function PlaceUsers({ place, filter, onClose }: { place: Place; filter: Filter; onClose: () => void }) {
  const tenant = useTenant();
  const { coordinates } = place;
  const wanted = { ...filter, coordinates };
  const query = useTenantQuery(['place users', wanted, place.count], (api) =>
    unwrap(api.GET('/api/v1/logins/users', { params: { query: wanted } })),
  );
  const here = coordinates ? where('coordinates', 'is', coordinates) : where('coordinates', 'is_empty');
  const name = ({ user, name, last_at }: Schemas['PlaceUser']) => (
    <>
      <RowLink to={tenant.path(loginsPath(filter, here, where('user', 'is', user)))} title={user}>
        <Untrusted truncate>{name ?? (user || '(no name)')}</Untrusted>
      </RowLink>
      <Text fontSize="xs" color="fg.muted">
        <Time value={last_at} relative />
      </Text>
    </>
  );
  const profile = ({ user, user_id }: Schemas['PlaceUser']) =>
    user_id &&
    tenant.can('directory.read') && (
      <IconButton asChild size="2xs" variant="ghost" color="fg.muted" aria-label={`Profile of ${user}`} title="Profile">
        <Link to={tenant.entityPath('user', user_id)}>
          <UserRound />
        </Link>
      </IconButton>
    );
  const actions = (
    <>
      <OpenLogins to={loginsPath(filter, here)}>Open the logins</OpenLogins>
      <IconButton
        size="2xs"
        variant="ghost"
        aria-label="Back to all places"
        title="Back to all places"
        onClick={onClose}
      >
        <X />
      </IconButton>
    </>
  );
  const users = query.data ? ` by ${formatCount(query.data.total_rows, 'user')}` : '';
  return (
    <Section title={placeName(place)} description={formatCount(place.count, 'login') + users} actions={actions} flush>
      <QueryBoundary query={query}>
        {({ rows, total_rows }) => (
          <Counts
            label="Users"
            rows={rows}
            total={total_rows}
            filter={filter}
            name={{ id: 'user', header: 'User', cell: name }}
            counts={(row) => row}
            last={{ id: 'profile', header: '', width: '3.25rem', cell: profile }}
          />
        )}
      </QueryBoundary>
    </Section>
  );
}
