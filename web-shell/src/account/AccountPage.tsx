import {
  ErrorNotice,
  FieldItem,
  FieldList,
  Form,
  Notice,
  PageHeader,
  PrimaryButton,
  Section,
  TextField,
  type FormValues,
} from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { NewPasswordField } from '../auth/NewPasswordField';
import { refreshSession, useSession } from '../auth/session';
import { Page } from '../layout/Page';
import { Sessions } from './Sessions';
import { TwoStep } from './TwoStep';

function Password() {
  const { account } = useSession();
  const change = useMutation({
    mutationFn: (value: FormValues) =>
      unwrap(
        globalApi.POST('/api/v1/auth/password', {
          body: { current_password: value('current'), new_password: value('new') },
        }),
      ),
    onSuccess: refreshSession,
  });
  return (
    <Section title="Password" description="Changing it signs you out everywhere else.">
      <Form maxW="sm" onSubmit={(value, form) => change.mutate(value, { onSuccess: () => form.reset() })}>
        <input hidden readOnly autoComplete="username" value={account.email} />
        <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPasswordField label="New password" name="new" />
        <ErrorNotice error={change.error} />
        {change.isSuccess && <Notice tone="success">Your password is changed.</Notice>}
        <PrimaryButton type="submit" alignSelf="start" loading={change.isPending}>
          Change password
        </PrimaryButton>
      </Form>
    </Section>
  );
}

export default function AccountPage() {
  const { account, tenants, is_sso } = useSession();
  return (
    <Page title="Your account" narrow>
      <PageHeader title="Your account" />
      <Section title="Profile">
        <FieldList>
          <FieldItem label="Name">{account.name}</FieldItem>
          <FieldItem label="Email">{account.email}</FieldItem>
          <FieldItem label="Operator">{account.is_operator ? 'Yes' : 'No'}</FieldItem>
          <FieldItem label="Tenants">
            {tenants.map(({ name, role_name }) => `${name} (${role_name})`).join(', ')}
          </FieldItem>
        </FieldList>
      </Section>
      {is_sso ? (
        <Notice>
          You came through single sign-on, which opens only this tenant. Your identity provider looks after your
          password and second step.
        </Notice>
      ) : (
        <>
          <Password />
          <TwoStep />
        </>
      )}
      <Sessions />
    </Page>
  );
}
