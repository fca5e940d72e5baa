import { Form, Notice, PageHeader, PrimaryButton, QueryBoundary, Stack, Surface, TextField } from '@postern/ui';
import { unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import { Page } from '../layout/Page';
import { BackLink } from '../lib/BackLink';
import { Redirect } from '../lib/Redirect';
import { useUrlState } from '../lib/useUrlState';
import { useTenant, useTenantQuery } from '../tenant/context';

function Lookup({ identifier }: { identifier: string }) {
  const tenant = useTenant();
  const query = useTenantQuery(['identify', identifier], (api) =>
    unwrap(api.PUT('/api/v1/entity_identifier', { body: { identifier } })),
  );
  if (hasStatus(query.error, 404)) return <Notice tone="warning">Nothing in this tenant has that id.</Notice>;
  return (
    <QueryBoundary query={query} lines={1}>
      {({ entity_type, entity_id, entity_ids }) => (
        // A Message-ID need not be unique, and the list shows every match.
        <Redirect
          to={
            entity_ids.length > 1
              ? tenant.path(`emails?q=${encodeURIComponent(identifier)}`)
              : tenant.entityPath(entity_type, entity_id)
          }
        />
      )}
    </QueryBoundary>
  );
}

/** Other tools can link straight to `find?id=…`. */
export default function FindPage() {
  const tenant = useTenant();
  const url = useUrlState();
  const identifier = url.get('id');
  return (
    <Page title="Open by Message-ID" narrow>
      <BackLink to={tenant.path('emails')}>Emails</BackLink>
      <PageHeader title="Open by Message-ID" />
      <Surface p="4">
        <Stack gap="4" maxW="xl">
          <Form onSubmit={(value) => url.set({ id: value('id').trim() })}>
            <TextField
              label="Message-ID"
              name="id"
              defaultValue={identifier}
              help="With or without its angle brackets. A provider’s id works too."
              fontFamily="mono"
              required
              autoFocus
            />
            <PrimaryButton type="submit" alignSelf="start">
              Open
            </PrimaryButton>
          </Form>
          {identifier && <Lookup identifier={identifier} />}
        </Stack>
      </Surface>
    </Page>
  );
}
