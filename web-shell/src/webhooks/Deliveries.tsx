import {
  Badge,
  Button,
  DataTable,
  Dialog,
  EmptyState,
  humanise,
  Pager,
  QueryBoundary,
  Section,
  Select,
  Text,
  Time,
  Untrusted,
  type Column,
} from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { AppLink } from '../lib/AppLink';
import { ConfirmButton } from '../lib/ConfirmButton';
import { RowDialogButton } from '../lib/DialogButton';
import { usePaging } from '../lib/usePaging';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantQuery } from '../tenant/context';
import { byId } from './webhook';

type Delivery = Schemas['WebhookDelivery'];

const STATES = ['pending', 'delivered', 'failed'] as const;
const PALETTES = { pending: 'orange', delivered: 'green', failed: 'red' };

function Outcome({ delivery: { error, http_status, retry_at } }: { delivery: Delivery }) {
  return (
    <Text color="fg.muted">
      <Untrusted dir="ltr">{error ?? (http_status ? `It answered ${http_status}.` : '')}</Untrusted>
      {retry_at && (
        <>
          {' '}
          Next attempt: <Time value={retry_at} />
        </>
      )}
    </Text>
  );
}

function Actions({ delivery: { id, payload } }: { delivery: Delivery }) {
  const dialog = (close: () => void) => (
    <Dialog wide title={`Delivery ${id}`} onClose={close}>
      <Untrusted mono dir="ltr" display="block" whiteSpace="pre-wrap">
        {JSON.stringify(payload, null, 2)}
      </Untrusted>
      <Button alignSelf="end" onClick={close}>
        Close
      </Button>
    </Dialog>
  );
  return (
    <>
      <RowDialogButton dialog={dialog}>Payload</RowDialogButton>
      <ConfirmButton
        verb="Resend"
        target="this delivery"
        destructive={false}
        action={(api) => unwrap(api.POST('/api/v1/webhook-deliveries/{id}/resend', byId(id)))}
      >
        It goes out with the same id and payload, so a receiver that has it already can tell.
      </ConfirmButton>
    </>
  );
}

export function Deliveries({ id }: { id: string }) {
  const tenant = useTenant();
  const url = useUrlState();
  const { cursor, pager } = usePaging();
  const filter = { state: STATES.find((state) => state === url.get('state')), before: cursor || undefined };
  const query = useTenantQuery(
    ['webhook deliveries', id, filter],
    (api) => unwrap(api.GET('/api/v1/webhooks/{id}/deliveries', { params: { path: { id }, query: filter } })),
    { live: true, staleTime: 0 },
  );
  const columns: Column<Delivery>[] = [
    { id: 'at', header: 'Time', width: '9.5rem', cell: ({ created_at }) => <Time value={created_at} /> },
    {
      id: 'topic',
      header: 'About',
      width: '8.5rem',
      cell: ({ topic, event_id }) =>
        event_id ? <AppLink to={tenant.path(`events/${event_id}`)}>{humanise(topic)}</AppLink> : humanise(topic),
    },
    {
      id: 'state',
      header: 'State',
      width: '6.5rem',
      cell: ({ state }) => <Badge colorPalette={PALETTES[state]}>{humanise(state)}</Badge>,
    },
    { id: 'attempts', header: 'Attempts', width: '5.5rem', cell: ({ attempts }) => attempts },
    { id: 'outcome', header: 'Last attempt', cell: (delivery) => <Outcome delivery={delivery} /> },
    { id: 'actions', header: '', width: '9.5rem', align: 'end', cell: (delivery) => <Actions delivery={delivery} /> },
  ];
  const choice = (
    <Select
      aria-label="State"
      width="9rem"
      options={[{ value: '', label: 'Any state' }, ...STATES.map((value) => ({ value, label: humanise(value) }))]}
      value={filter.state ?? ''}
      onChange={({ target }) => url.set({ state: target.value, after: '' })}
    />
  );
  const next = query.data?.next;
  return (
    <Section title="Deliveries" description="Of the last 14 days." actions={choice} flush>
      <QueryBoundary query={query}>
        {({ deliveries }) => (
          <DataTable
            label="Deliveries"
            columns={columns}
            rows={deliveries}
            rowKey={(delivery) => delivery.id}
            minWidth="54rem"
            empty={<EmptyState title="No deliveries" />}
          />
        )}
      </QueryBoundary>
      {(cursor || next) && <Pager {...pager(next)} />}
    </Section>
  );
}
