import {
  Button,
  CheckboxField,
  ErrorNotice,
  Form,
  FormField,
  Grid,
  HStack,
  Input,
  Notice,
  PageHeader,
  QueryBoundary,
  Section,
  Select,
  Stack,
  Textarea,
  VERDICTS,
  type FormValues,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { Copyable } from '../lib/Copyable';
import { splitList } from '../lib/splitList';
import { zoneOptions } from '../lib/timeZones';
import { portalPath } from '../portal/path';
import { RelayNotice } from '../reports/RelayNotice';
import { useTenant, useTenantMutation, useTenantQuery } from '../tenant/context';
import { SaveChanges } from '../settings/SaveChanges';

type Settings = Schemas['PortalSettings'];

const HELD_AS = ['graymail', 'spam', 'suspicious', 'not_scanned', 'dlp', 'phishing', 'malware'] as const;
const ALLOWANCES = [
  { value: 'release', label: 'They can release it' },
  { value: 'request', label: 'They can ask for it' },
  { value: 'hidden', label: 'They do not see it' },
];
const UNITS = [
  { value: '86400', label: 'days' },
  { value: '3600', label: 'hours' },
  { value: '60', label: 'minutes' },
  { value: '1', label: 'seconds' },
];
const FREQUENCIES = [
  { value: 'off', label: 'Never' },
  { value: 'hourly', label: 'Every hour' },
  { value: 'daily', label: 'Every day' },
];
const HOURS = Array.from({ length: 24 }, (_, hour) => ({ value: `${hour}`, label: `${hour}:00`.padStart(5, '0') }));

function read(value: FormValues): Settings {
  return {
    is_enabled: value('is_enabled') !== '',
    allowances: Object.fromEntries(HELD_AS.map((verdict) => [verdict, value(verdict)])),
    sla_seconds: Number(value('sla')) * Number(value('sla_unit')),
    notify: splitList(value('notify')),
    digest: value('digest') as Settings['digest'],
    digest_hour: Number(value('digest_hour')),
    time_zone: value('time_zone'),
  };
}

function Digest({ settings }: { settings: Required<Settings> }) {
  const [frequency, setFrequency] = useState<string>(settings.digest);
  const send = useTenantMutation((api) => unwrap(api.POST('/api/v1/end-users/digest')));
  return (
    <Section
      title="Digest"
      description="A mail that lists what is newly held. Nobody gets an empty one."
      actions={
        <Button loading={send.isPending} onClick={() => send.mutate()}>
          Send now
        </Button>
      }
    >
      <Stack gap="3">
        <Grid templateColumns="repeat(auto-fill, minmax(13rem, 1fr))" gap="4">
          <FormField label="How often">
            <Select
              name="digest"
              size="sm"
              options={FREQUENCIES}
              value={frequency}
              onChange={(event) => setFrequency(event.target.value)}
            />
          </FormField>
          <div hidden={frequency !== 'daily'}>
            <FormField label="At">
              <Select name="digest_hour" size="sm" options={HOURS} defaultValue={settings.digest_hour} />
            </FormField>
          </div>
          <FormField label="Time zone">
            <Select
              name="time_zone"
              size="sm"
              options={zoneOptions('UTC', settings.time_zone)}
              defaultValue={settings.time_zone}
            />
          </FormField>
        </Grid>
        {send.isSuccess && <Notice tone="success">It is on its way to everyone with newly held mail.</Notice>}
        <ErrorNotice error={send.error} />
      </Stack>
    </Section>
  );
}

function SettingsForm({ settings }: { settings: Required<Settings> }) {
  const { name } = useTenant();
  const save = useTenantMutation((api, body: Settings) => unwrap(api.PUT('/api/v1/end-users/settings', { body })));
  const unit = Number(UNITS.find(({ value }) => settings.sla_seconds % Number(value) === 0)?.value);
  return (
    <Form onSubmit={(value) => save.mutate(read(value))} onChange={() => save.isSuccess && save.reset()}>
      <Section title="Portal" description="Your people sign in with a mailed link, and need no account.">
        <Stack gap="3">
          <CheckboxField
            name="is_enabled"
            label="Let people see their held mail"
            defaultChecked={settings.is_enabled}
          />
          <Copyable label="the portal’s address" value={location.origin + portalPath(name)} />
        </Stack>
      </Section>
      <Section
        title="What they may do"
        description="Where several apply, the strictest wins. What an analyst has held or declined can only be asked for."
      >
        <Grid templateColumns="repeat(auto-fill, minmax(13rem, 1fr))" gap="4">
          {HELD_AS.map((verdict) => (
            <FormField key={verdict} label={VERDICTS[verdict].label}>
              <Select
                name={verdict}
                size="sm"
                options={verdict === 'phishing' || verdict === 'malware' ? ALLOWANCES.slice(1) : ALLOWANCES}
                defaultValue={settings.allowances[verdict]}
              />
            </FormField>
          ))}
        </Grid>
      </Section>
      <Section title="Restore requests">
        <Stack gap="4" maxW="md">
          <HStack align="end" maxW="2xs">
            <FormField label="SLA: answer within">
              <Input name="sla" size="sm" type="number" min={1} required defaultValue={settings.sla_seconds / unit} />
            </FormField>
            <Select name="sla_unit" aria-label="Unit" size="sm" options={UNITS} defaultValue={unit} />
          </HStack>
          <FormField label="Mail each new request to" help="One address on each line.">
            <Textarea name="notify" rows={2} spellCheck={false} defaultValue={settings.notify.join('\n')} />
          </FormField>
        </Stack>
      </Section>
      <Digest settings={settings} />
      <SaveChanges save={save} />
    </Form>
  );
}

export default function PortalSettingsPage() {
  const query = useTenantQuery(['portal settings'], (api) => unwrap(api.GET('/api/v1/end-users/settings')));
  return (
    <Page title="End users" narrow>
      <PageHeader title="End users" />
      <RelayNotice what="Sign-in links and digests" />
      <QueryBoundary query={query} lines={6}>
        {(settings) => <SettingsForm settings={settings as Required<Settings>} />}
      </QueryBoundary>
    </Page>
  );
}
