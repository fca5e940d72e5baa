import {
  Button,
  CheckboxField,
  CopyField,
  ErrorNotice,
  Form,
  FormField,
  Grid,
  HStack,
  Notice,
  PrimaryButton,
  Section,
  Select,
  TextField,
} from '@postern/ui';
import { useState, type ChangeEvent } from 'react';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { ssoPath } from '../auth/sso';
import { Confirm } from '../lib/ConfirmButton';
import { DialogButton } from '../lib/DialogButton';
import { splitList } from '../lib/splitList';
import { useTenant, useTenantMutation } from '../tenant/context';
import { useRoles } from './roles';

const ROUTE = '/api/v1/sign-in-settings/provider';

export function SsoProviderForm({ provider, redirect_uri }: Schemas['SignInSettings']) {
  const { name } = useTenant();
  const roles = useRoles().options.map(({ value, label }) => ({ value, label: `Join as ${label}` }));
  const [draft, setDraft] = useState({
    issuer: provider?.issuer ?? '',
    client_id: provider?.client_id ?? '',
    client_secret: '',
    domains: provider?.domains.join(', ') ?? '',
    role_id: provider?.role_id ?? '',
  });
  const [trusts_unmarked_email, setTrust] = useState(provider?.trusts_unmarked_email ?? false);
  const body = { ...draft, domains: splitList(draft.domains), role_id: draft.role_id || null, trusts_unmarked_email };
  const change = useTenantMutation(async (api, what: 'save' | 'test') => {
    if (what === 'save') {
      await unwrap(api.PUT(ROUTE, { body }));
      setDraft({ ...draft, client_secret: '' });
      return 'The provider is saved.';
    }
    const { problem } = await unwrap(api.POST(`${ROUTE}/test`, { body }));
    if (problem) throw new Error(problem);
    return 'The provider answers, publishes its keys and does not refuse the client. Only a sign-in can try the redirect URI.';
  });
  const isBusyWith = (what: string) => change.isPending && change.variables === what;
  const field = (key: keyof typeof draft) => ({
    value: draft[key],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      setDraft({ ...draft, [key]: target.value }),
  });
  const remove = provider && (
    <DialogButton
      dialog={(close) => (
        <Confirm verb="Remove" target="single sign-on" action={(api) => unwrap(api.DELETE(ROUTE))} onClose={close}>
          Its sessions end at once. Members who have no password cannot sign in until there is a provider again.
        </Confirm>
      )}
    >
      Remove
    </DialogButton>
  );
  return (
    <Section
      title="Single sign-on"
      description="Through an OpenID Connect provider. Its sessions open this tenant and no other."
      actions={remove}
    >
      <Form onSubmit={() => change.mutate('save')} onChange={() => change.reset()}>
        <FormField label="Redirect URI" help="Register a web application with your provider, with this address.">
          <Grid w="full">
            <CopyField label="redirect URI" value={redirect_uri} />
          </Grid>
        </FormField>
        <TextField label="Issuer" type="url" placeholder="https://login.example.com" required {...field('issuer')} />
        <Grid templateColumns={{ md: '1fr 1fr' }} gap="4">
          <TextField label="Client id" autoComplete="off" required {...field('client_id')} />
          <TextField
            label="Client secret"
            type="password"
            autoComplete="new-password"
            required={!provider}
            help={provider && 'One is stored. Leave this empty to keep it.'}
            {...field('client_secret')}
          />
          <TextField
            label="Allowed email domains"
            placeholder="example.com, example.org"
            required
            {...field('domains')}
          />
          <FormField label="People who are neither members nor invited">
            <Select size="sm" options={[{ value: '', label: 'Refuse them' }, ...roles]} {...field('role_id')} />
          </FormField>
        </Grid>
        <CheckboxField
          name="unmarked"
          label="Accept addresses that the provider does not mark as verified"
          help="For Microsoft Entra ID, which sends no such mark. Only if users cannot choose their own address there."
          defaultChecked={trusts_unmarked_email}
          onChange={({ target }) => setTrust(target.checked)}
        />
        {provider && (
          <FormField label="Sign-in link" help="For members to bookmark.">
            <Grid w="full">
              <CopyField label="sign-in link" value={new URL(ssoPath(name), redirect_uri).href} />
            </Grid>
          </FormField>
        )}
        <ErrorNotice error={change.error} />
        {change.data && <Notice tone="success">{change.data}</Notice>}
        <HStack>
          <PrimaryButton type="submit" loading={isBusyWith('save')}>
            Save provider
          </PrimaryButton>
          <Button
            loading={isBusyWith('test')}
            onClick={(event) => event.currentTarget.form?.reportValidity() && change.mutate('test')}
          >
            Test
          </Button>
        </HStack>
      </Form>
    </Section>
  );
}
