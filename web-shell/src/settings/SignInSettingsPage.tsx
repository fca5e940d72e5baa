import { CheckboxField, Form, PageHeader, QueryBoundary, Section, type FormValues } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { Page } from '../layout/Page';
import { useTenantMutation, useTenantQuery } from '../tenant/context';
import { SaveChanges } from './SaveChanges';
import { SsoProviderForm } from './SsoProviderForm';

function Requirements({ requirements, provider }: Schemas['SignInSettings']) {
  const save = useTenantMutation((api, value: FormValues) =>
    unwrap(
      api.PUT('/api/v1/sign-in-settings/requirements', {
        body: { requires_totp: !!value('totp'), requires_sso: !!value('sso') },
      }),
    ),
  );
  return (
    <Section title="Requirements" description="They apply at once, also to those who are signed in.">
      <Form onSubmit={(value) => save.mutate(value)} onChange={() => save.reset()}>
        <CheckboxField
          name="totp"
          label="Require two-step sign-in with a password"
          help="Anyone without it, you included, is asked to set it up first. With single sign-on it is the provider’s job."
          defaultChecked={requirements.requires_totp}
        />
        <CheckboxField
          name="sso"
          label="Require single sign-on"
          help="Members’ passwords no longer open this tenant. Operators and API tokens still do."
          defaultChecked={requirements.requires_sso}
          disabled={!provider}
        />
        <SaveChanges save={save} />
      </Form>
    </Section>
  );
}

export default function SignInSettingsPage() {
  const query = useTenantQuery(['sign-in-settings'], (api) => unwrap(api.GET('/api/v1/sign-in-settings')));
  return (
    <Page title="Sign-in" narrow>
      <PageHeader
        title="Sign-in"
        description="How members prove who they are. Changing this takes a role with every permission."
      />
      <QueryBoundary query={query}>
        {(settings) => (
          <>
            <SsoProviderForm {...settings} />
            <Requirements {...settings} />
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
