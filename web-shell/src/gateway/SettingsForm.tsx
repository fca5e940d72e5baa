import {
  chakra,
  CheckboxField,
  Form,
  FormField,
  Grid,
  Section,
  Stack,
  Textarea,
  TextField,
  type FormValues,
} from '@postern/ui';
import { useState } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { splitList } from '../lib/splitList';
import { useTenant, useTenantMutation } from '../tenant/context';
import { SaveChanges } from '../settings/SaveChanges';

const PAIR = 'repeat(auto-fit, minmax(16rem, 1fr))';

function readGraymail(value: FormValues) {
  const header = { name: value('graymail_name').trim(), value: value('graymail_value').trim() };
  return header.name || header.value ? header : null;
}

const read = (value: FormValues): Schemas['GatewaySettings'] => ({
  is_enabled: value('is_enabled') !== '',
  refuses_unknown_recipients: value('refuses_unknown_recipients') !== '',
  next_hop: value('next_hop'),
  outbound_hop: value('outbound_hop'),
  requires_tls: value('requires_tls') !== '',
  authority: value('authority'),
  networks: splitList(value('networks')),
  front_relays: splitList(value('front_relays')),
  graymail: readGraymail(value),
});

function Networks({ name, label, help, value }: { name: string; label: string; help: string; value?: string[] }) {
  return (
    <FormField label={label} help={help}>
      <Textarea name={name} rows={3} spellCheck={false} defaultValue={value?.join('\n')} />
    </FormField>
  );
}

export function SettingsForm({ gateway: { settings, domains } }: { gateway: Schemas['GatewayInfo'] }) {
  const canManage = useTenant().can('policies.manage');
  const save = useTenantMutation((api, value: FormValues) => unwrap(api.PUT('/api/v1/gateway', { body: read(value) })));
  const [requiresTls, setRequiresTls] = useState(settings.requires_tls);
  const checked = domains.filter(({ is_in_directory }) => is_in_directory).map(({ name }) => name);
  return (
    <Form onSubmit={(value) => save.mutate(value)} onChange={() => save.isSuccess && save.reset()}>
      <chakra.fieldset disabled={!canManage} display="contents">
        <Section title="Receiving">
          <Stack gap="3">
            <CheckboxField
              name="is_enabled"
              label="Accept mail for this organisation’s domains"
              help={domains.map(({ name }) => name).join(', ')}
              defaultChecked={settings.is_enabled}
            />
            <CheckboxField
              name="refuses_unknown_recipients"
              label="Refuse recipients who are not in the directory"
              help={
                checked.length > 0
                  ? `Applies to ${checked.join(', ')}. Untick it if the directory lists only some of your people.`
                  : 'Applies to a domain once the directory has an address there.'
              }
              defaultChecked={settings.refuses_unknown_recipients}
            />
          </Stack>
        </Section>
        <Section title="Relaying">
          <Stack gap="4">
            <Grid templateColumns={PAIR} gap="4">
              <TextField
                label="Next hop"
                name="next_hop"
                placeholder="mail.example.com:25"
                help="Your mail server, which gets the mail after scanning."
                defaultValue={settings.next_hop ?? ''}
              />
              <TextField
                label="Outbound hop"
                name="outbound_hop"
                placeholder="The same as the next hop"
                help="Gets mail for other domains, and failure notices."
                defaultValue={settings.outbound_hop ?? ''}
              />
            </Grid>
            <CheckboxField
              name="requires_tls"
              label="Require TLS with a valid certificate"
              help="Otherwise TLS is used whenever the server offers it, with any certificate."
              defaultChecked={settings.requires_tls}
              onChange={(event) => setRequiresTls(event.target.checked)}
            />
            <div hidden={!requiresTls}>
              <FormField label="Private authority" help="Its certificate in PEM, if no public one signed the server’s.">
                <Textarea name="authority" rows={3} spellCheck={false} defaultValue={settings.authority ?? ''} />
              </FormField>
            </div>
          </Stack>
        </Section>
        <Section title="Trusted addresses" description="One on each line, such as 192.0.2.7 or 10.1.0.0/16.">
          <Grid templateColumns={PAIR} gap="4">
            <Networks
              name="networks"
              label="Own networks"
              help="Only from these can your senders write to other domains."
              value={settings.networks}
            />
            <Networks
              name="front_relays"
              label="Front relays"
              help="Mail servers in front of the gateway. SPF then judges the client that they name."
              value={settings.front_relays}
            />
          </Grid>
        </Section>
        <Section
          title="Graymail"
          description="Under a policy in protect mode, newsletters and the like get this header, for your mail server to file them by."
        >
          <Grid templateColumns={PAIR} gap="4">
            <TextField
              label="Header name"
              name="graymail_name"
              help="Such as X-Graymail. Leave both empty for no header."
              defaultValue={settings.graymail?.name}
            />
            <TextField
              label="Header value"
              name="graymail_value"
              help="Such as yes."
              defaultValue={settings.graymail?.value}
            />
          </Grid>
        </Section>
      </chakra.fieldset>
      {canManage && <SaveChanges save={save} />}
    </Form>
  );
}
