import { ErrorNotice, Flex, Form, PrimaryButton, Text, TextField, type FormValues } from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { useSearchParams } from 'react-router';
import { globalApi, unwrap } from '../api/client';
import { Gate } from '../layout/Gate';
import { AppLink } from '../lib/AppLink';
import { Redirect } from '../lib/Redirect';
import { useSecondStep } from './CodeField';
import { destination } from './destination';
import { beginSession, useSessionQuery } from './session';
import { ssoPath } from './sso';

export default function SignInPage() {
  const [params] = useSearchParams();
  const session = useSessionQuery();
  const signIn = useMutation({
    mutationFn: (value: FormValues) =>
      unwrap(
        globalApi.POST('/api/v1/auth/sign-in', {
          body: { email: value('email'), password: value('password'), code: value('code') },
        }),
      ),
    onSuccess: beginSession,
  });
  const secondStep = useSecondStep(signIn.error);

  if (session.data) return <Redirect to={destination(params.get('next'))} />;
  return (
    <Gate title="Sign in">
      <Form onSubmit={(value) => signIn.mutate(value)}>
        <TextField label="Email" name="email" inputMode="email" autoComplete="username" required autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
        {secondStep.field}
        <ErrorNotice error={secondStep.error} />
        <PrimaryButton type="submit" size="sm" loading={signIn.isPending}>
          Sign in
        </PrimaryButton>
        <Flex justify="space-between" gap="4">
          <AppLink to={ssoPath(null, params.get('next'))}>Use single sign-on</AppLink>
          <AppLink to="/forgot">Forgot your password?</AppLink>
        </Flex>
        <Text fontSize="xs" color="fg.muted">
          No account yet? Open the set-up link that your administrator sent, or that the server printed when it first
          started.
        </Text>
        <Text fontSize="xs" color="fg.muted">
          Looking for mail that is held for you? <AppLink to="/portal">Get a link by mail</AppLink>.
        </Text>
      </Form>
    </Gate>
  );
}
