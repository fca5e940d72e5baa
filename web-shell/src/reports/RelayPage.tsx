import {
  Button,
  ErrorNotice,
  Form,
  FormField,
  Grid,
  HStack,
  Notice,
  PageHeader,
  PrimaryButton,
  QueryBoundary,
  Section,
  Select,
  Textarea,
  TextField,
} from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { useState, type ChangeEvent } from 'react';
import { globalApi, unwrap } from '../api/client';
import { queryClient } from '../api/queryClient';
import type { Schemas } from '../api/types';
import { useSession } from '../auth/session';
import { Page } from '../layout/Page';

type Relay = Schemas['SmtpRelay'];

const KEY = ['operator', 'relay'];
const SECURITIES = [
  { value: 'starttls', label: 'STARTTLS' },
  { value: 'tls', label: 'TLS' },
  { value: 'none', label: 'None' },
];
const BLANK: Relay = { host: '', port: 587, security: 'starttls', from: '' };

function RelayForm({ saved }: { saved: Relay | null | undefined }) {
  const [draft, setDraft] = useState({ ...(saved ?? BLANK), password: '', to: useSession().account.email });
  const { to, ...settings } = { ...draft, port: Number(draft.port) };
  const change = useMutation({
    mutationFn: async (what: 'save' | 'test' | 'remove') => {
      if (what === 'test') {
        await unwrap(globalApi.POST('/api/v1/operator/relay/test', { body: { ...settings, to } }));
        return `The relay took a mail for ${to}.`;
      }
      await unwrap(
        what === 'save'
          ? globalApi.PUT('/api/v1/operator/relay', { body: settings })
          : globalApi.DELETE('/api/v1/operator/relay'),
      );
      await queryClient.invalidateQueries({ queryKey: KEY });
      setDraft({ ...draft, password: '' });
      return what === 'save' ? 'Saved.' : 'Removed.';
    },
  });
  const isBusyWith = (what: string) => change.isPending && change.variables === what;
  const field = (name: keyof typeof draft) => ({
    value: draft[name] ?? '',
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
      setDraft({ ...draft, [name]: target.value }),
  });
  return (
    <Form onSubmit={() => change.mutate('save')} onChange={() => change.reset()}>
      {!saved && <Notice tone="warning">No relay is set, so the portal sends no mail.</Notice>}
      <Section title="Server">
        <Grid templateColumns={{ md: '1fr 1fr' }} gap="4">
          <TextField label="Host" placeholder="smtp.example.com" required {...field('host')} />
          <HStack align="start" gap="4">
            <TextField label="Port" type="number" min={1} max={65535} required {...field('port')} />
            <FormField label="Security">
              <Select size="sm" options={SECURITIES} {...field('security')} />
            </FormField>
          </HStack>
          <TextField label="User" help="Empty if the relay needs none." autoComplete="off" {...field('username')} />
          <TextField
            label="Password"
            type="password"
            autoComplete="new-password"
            help={saved?.username ? 'One is stored. Leave this empty to keep it.' : undefined}
            {...field('password')}
          />
          <TextField
            label="Sender address"
            placeholder="portal@example.com"
            help="Shown with each tenant's product name."
            required
            {...field('from')}
          />
          <FormField label="Certificate authority" help="In PEM. Only for a relay with a private certificate.">
            <Textarea size="sm" rows={2} fontFamily="mono" fontSize="xs" {...field('authority')} />
          </FormField>
        </Grid>
      </Section>
      <Section title="Test" description="Uses the settings above, whether or not they are saved.">
        <HStack align="end" maxW="lg">
          <TextField label="Send to" {...field('to')} />
          <Button
            size="sm"
            loading={isBusyWith('test')}
            onClick={(event) => event.currentTarget.form?.reportValidity() && change.mutate('test')}
          >
            <Send /> Send a test mail
          </Button>
        </HStack>
      </Section>
      <ErrorNotice error={change.error} />
      {change.data && <Notice tone="success">{change.data}</Notice>}
      <HStack>
        <PrimaryButton type="submit" loading={isBusyWith('save')}>
          Save
        </PrimaryButton>
        {saved && (
          <Button loading={isBusyWith('remove')} onClick={() => change.mutate('remove')}>
            Remove the relay
          </Button>
        )}
      </HStack>
    </Form>
  );
}

export default function RelayPage() {
  const query = useQuery({ queryKey: KEY, queryFn: () => unwrap(globalApi.GET('/api/v1/operator/relay')) });
  return (
    <Page title="Mail relay" narrow>
      <PageHeader
        title="Mail relay"
        description="The SMTP server that sends every tenant's reports, alerts, digests and sign-in links."
      />
      <QueryBoundary query={query} lines={6}>
        {({ relay }) => <RelayForm saved={relay} />}
      </QueryBoundary>
    </Page>
  );
}
