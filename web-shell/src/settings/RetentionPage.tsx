import {
  Form,
  FormDialog,
  formatCount,
  formatSize,
  FormField,
  HStack,
  Input,
  PageHeader,
  QueryBoundary,
  Section,
  Stack,
  Text,
  type FormValues,
} from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';
import { SaveChanges } from './SaveChanges';

type Periods = Schemas['RetentionPeriods'];

const PERIODS = [
  {
    name: 'content_days',
    label: 'Content',
    least: 1,
    help: 'Original emails, files and chat messages. Afterwards the profile remains, but nothing can be read, downloaded, rescanned or recalled from a mailbox.',
  },
  {
    name: 'metadata_days',
    label: 'Metadata',
    least: 1,
    help: 'Profiles, scan results, closed events, logins and clicks. They also leave the dashboards, and take any content that is left with them.',
  },
  { name: 'audit_days', label: 'Audit log', least: 30, help: 'Who did what. At least 30 days.' },
] as const;

function read(value: FormValues): Periods {
  return Object.fromEntries(PERIODS.map(({ name }) => [name, value(name) === '' ? null : Number(value(name))]));
}

function isShorter(after: Periods, before: Periods) {
  return PERIODS.some(({ name }) => (after[name] ?? Infinity) < (before[name] ?? Infinity));
}

function Losses({ preview: { due, spared, is_capped } }: { preview: Schemas['RetentionPreview'] }) {
  const entities = (count: number) => formatCount(count, 'email, file or message', 'emails, files and messages');
  const losses = [
    due.contents > 0 && `The content of ${entities(due.contents)} (${formatSize(due.bytes)})`,
    due.entities > 0 && `Everything about ${entities(due.entities)}`,
    due.activity > 0 && formatCount(due.activity, 'record of activity', 'records of logins, clicks and other activity'),
    due.audit_entries > 0 && `Up to ${formatCount(due.audit_entries, 'audit entry', 'audit entries')}`,
  ].filter((loss) => loss !== false);
  return (
    <>
      {losses.length === 0 ? (
        <Text>Nothing is due yet. From now on, data is deleted for good as it reaches the end of its period.</Text>
      ) : (
        <>
          <Text>Within the hour, {is_capped && 'at least '}this is deleted for good:</Text>
          <Stack as="ul" gap="1" ps="5" listStyleType="disc" fontWeight="medium">
            {losses.map((loss) => (
              <li key={loss}>{loss}</li>
            ))}
          </Stack>
        </>
      )}
      {spared > 0 && <Text color="fg.muted">Old enough, but kept while held or open: {entities(spared)}.</Text>}
    </>
  );
}

function RetentionForm({ periods }: { periods: Periods }) {
  const tenant = useTenant();
  const preview = useMutation({
    mutationFn: (body: Periods) => unwrap(tenant.api.POST('/api/v1/retention/preview', { body })),
  });
  const save = useTenantMutation((api, body: Periods) => unwrap(api.PUT('/api/v1/retention', { body })), preview.reset);
  function submit(wanted: Periods) {
    save.reset();
    preview.reset();
    (isShorter(wanted, periods) ? preview : save).mutate(wanted);
  }
  return (
    <>
      <Form onSubmit={(value) => submit(read(value))} onChange={() => save.isSuccess && save.reset()}>
        <Section
          title="How long data is kept"
          description="Counted from when it was stored here. Empty keeps it for ever."
        >
          <Stack gap="4">
            {PERIODS.map(({ name, label, least, help }) => (
              <FormField key={name} label={label} help={help}>
                <HStack>
                  <Input
                    name={name}
                    size="sm"
                    w="28"
                    type="number"
                    min={least}
                    max={36500}
                    placeholder="For ever"
                    defaultValue={periods[name] ?? ''}
                  />
                  <Text color="fg.muted">days</Text>
                </HStack>
              </FormField>
            ))}
          </Stack>
        </Section>
        <Section title="What stays, whatever its age">
          <Stack as="ul" gap="1" ps="5" listStyleType="disc">
            <li>What is in quarantine, or waits for a password or for an answer to a restore request.</li>
            <li>Mail that has not been scanned or delivered yet.</li>
            <li>Anything with an open event.</li>
            <li>The profile of a file that is still in a connected drive.</li>
          </Stack>
        </Section>
        <SaveChanges
          save={{ ...save, error: preview.error ?? save.error, isPending: preview.isPending || save.isPending }}
        />
      </Form>
      {preview.isSuccess && (
        <FormDialog
          title="Keep data for less time?"
          submitLabel="Shorten retention"
          destructive
          state={save}
          onSubmit={() => save.mutate(preview.variables)}
          onClose={preview.reset}
        >
          <Losses preview={preview.data} />
        </FormDialog>
      )}
    </>
  );
}

export default function RetentionPage() {
  const query = useTenantQuery(['retention'], (api) => unwrap(api.GET('/api/v1/retention')));
  return (
    <Page title="Retention" narrow>
      <PageHeader title="Retention" />
      <QueryBoundary query={query} lines={6}>
        {(periods) => <RetentionForm periods={periods} />}
      </QueryBoundary>
    </Page>
  );
}
