import { Button, ErrorNotice, FormDialog, Notice, PageHeader, QueryBoundary, Text, Time, Untrusted } from '@postern/ui';
import { Send } from 'lucide-react';
import { useNavigate, useParams } from 'react-router';
import { unwrap, type Api } from '../api/client';
import { NotFound } from '../app/NotFound';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { Confirm } from '../lib/ConfirmButton';
import { DialogButton } from '../lib/DialogButton';
import { useTenant, useTenantMutation } from '../tenant/context';
import { Deliveries } from './Deliveries';
import { byId, Secret, THRESHOLDS, useWebhooks, WebhookBadge, type Webhook } from './webhook';
import { WebhookDialog } from './WebhookDialog';

function SecretDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const replace = useTenantMutation((api) => unwrap(api.POST('/api/v1/webhooks/{id}/secret', byId(id))));
  return (
    <FormDialog
      title="Replace the signing secret"
      submitLabel="Replace"
      state={replace}
      outcome={replace.data && <Secret value={replace.data.secret} />}
      onSubmit={() => replace.mutate()}
      onClose={onClose}
    >
      <Text>The old one stops at once. What the receiver refuses until it has the new one is tried again.</Text>
    </FormDialog>
  );
}

function WebhookView({ webhook }: { webhook: Webhook }) {
  const { id, name, url, min_severity, failing_since, error } = webhook;
  const tenant = useTenant();
  const navigate = useNavigate();
  const test = useTenantMutation((api) => unwrap(api.POST('/api/v1/webhooks/{id}/test', byId(id))));
  async function remove(api: Api) {
    await unwrap(api.DELETE('/api/v1/webhooks/{id}', byId(id)));
    await navigate(tenant.path('settings/webhooks'));
  }
  const deletion = (close: () => void) => (
    <Confirm verb="Delete" target={name} action={remove} onClose={close}>
      Its log goes with it, and what is waiting is not sent.
    </Confirm>
  );
  return (
    <>
      <PageHeader
        title={<Untrusted>{name}</Untrusted>}
        aside={<WebhookBadge webhook={webhook} />}
        description={<Untrusted dir="ltr">{`${THRESHOLDS[min_severity - 1]}, to ${url}`}</Untrusted>}
        actions={
          <>
            <Button loading={test.isPending} onClick={() => test.mutate()}>
              <Send /> Send a test
            </Button>
            <DialogButton dialog={(close) => <WebhookDialog edited={webhook} onClose={close} />}>Edit</DialogButton>
            <DialogButton dialog={(close) => <SecretDialog id={id} onClose={close} />}>New secret</DialogButton>
            <DialogButton dialog={deletion}>Delete</DialogButton>
          </>
        }
      />
      <ErrorNotice error={test.error} />
      {failing_since ? (
        <Notice tone="error">
          Failing since <Time value={failing_since} />. <Untrusted dir="ltr">{error ?? ''}</Untrusted>
        </Notice>
      ) : (
        test.data?.state === 'delivered' && <Notice tone="success">The test was delivered.</Notice>
      )}
      <Deliveries id={id} />
    </>
  );
}

export default function WebhookPage() {
  const { id } = useParams();
  const tenant = useTenant();
  const query = useWebhooks();
  const webhook = query.data?.webhooks.find((one) => one.id === id);
  if (query.data && !webhook) return <NotFound>This tenant has no such webhook.</NotFound>;
  return (
    <Page title={webhook?.name ?? 'Webhook'} narrow>
      <BackLink to={tenant.path('settings/webhooks')}>Webhooks</BackLink>
      <QueryBoundary query={query}>{() => webhook && <WebhookView webhook={webhook} />}</QueryBoundary>
    </Page>
  );
}
