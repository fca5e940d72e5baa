import { DataTable, EmptyState, PageHeader, QueryBoundary, Surface, Time, Untrusted, type Column } from '@postern/ui';
import { Plus, Webhook as WebhookIcon } from 'lucide-react';
import { Page } from '../layout/Page';
import { RowLink } from '../lib/AppLink';
import { DialogButton } from '../lib/DialogButton';
import { THRESHOLDS, useWebhooks, WebhookBadge, type Webhook } from './webhook';
import { WebhookDialog } from './WebhookDialog';

const COLUMNS: Column<Webhook>[] = [
  {
    id: 'name',
    header: 'Name',
    width: '22%',
    cell: ({ id, name }) => (
      <RowLink to={id}>
        <Untrusted truncate fontWeight="medium">
          {name}
        </Untrusted>
      </RowLink>
    ),
  },
  { id: 'url', header: 'URL', cell: ({ url }) => <Untrusted truncate>{url}</Untrusted> },
  { id: 'sends', header: 'Sends', width: '10rem', cell: ({ min_severity }) => THRESHOLDS[min_severity - 1] },
  { id: 'state', header: 'State', width: '8.5rem', cell: (webhook) => <WebhookBadge webhook={webhook} /> },
  {
    id: 'delivered',
    header: 'Last delivery',
    width: '9rem',
    cell: ({ delivered_at }) => (delivered_at ? <Time value={delivered_at} relative /> : 'Never'),
  },
];

export default function WebhooksPage() {
  return (
    <Page title="Webhooks" narrow>
      <PageHeader
        title="Webhooks"
        description="Tell a SIEM or a ticket system when an event is raised or changes. No message content is sent."
        actions={
          <DialogButton primary dialog={(close) => <WebhookDialog onClose={close} />}>
            <Plus /> New webhook
          </DialogButton>
        }
      />
      <Surface>
        <QueryBoundary query={useWebhooks()}>
          {({ webhooks }) => (
            <DataTable
              label="Webhooks"
              columns={COLUMNS}
              rows={webhooks}
              rowKey={({ id }) => id}
              minWidth="48rem"
              empty={<EmptyState icon={<WebhookIcon />} title="No webhooks yet" />}
            />
          )}
        </QueryBoundary>
      </Surface>
    </Page>
  );
}
