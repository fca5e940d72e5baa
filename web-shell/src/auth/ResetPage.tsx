import { ErrorNotice, Form, PrimaryButton, QueryBoundary, Text, TextField, type FormValues } from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useLocation, useNavigate } from 'react-router';
import { globalApi, unwrap } from '../api/client';
import { hasCode } from '../api/errors';
import { Gate } from '../layout/Gate';
import { AppLink } from '../lib/AppLink';
import { CodeField } from './CodeField';
import { NewPasswordField } from './NewPasswordField';
import { beginSession } from './session';

export default function ResetPage() {
  // The token is in the fragment, which reaches no server's log.
  const token = useLocation().hash.slice(1);
  const navigate = useNavigate();
  const query = useQuery({
    queryKey: ['reset', token],
    queryFn: () => unwrap(globalApi.POST('/api/v1/auth/reset/inspect', { body: { token } })),
    staleTime: Infinity,
  });
  const reset = useMutation({
    mutationFn: (value: FormValues) =>
      unwrap(
        globalApi.POST('/api/v1/auth/reset/complete', {
          body: { token, password: value('password'), code: value('code') },
        }),
      ),
    onSuccess: async () => {
      await beginSession();
      await navigate('/', { replace: true });
    },
  });

  if (hasCode(query.error ?? reset.error, 'link_spent')) {
    return (
      <Gate title="This link no longer works" intro="A reset link works once, and expires.">
        <Text>
          <AppLink to="/forgot">Ask for a new one</AppLink>.
        </Text>
      </Gate>
    );
  }
  return (
    <Gate title="Choose a new password" intro="This signs you out everywhere else.">
      <QueryBoundary query={query}>
        {({ email, needs_code }) => (
          <Form onSubmit={(value) => reset.mutate(value)}>
            <TextField label="Email" autoComplete="username" value={email} readOnly bg="bg.muted" />
            <NewPasswordField label="New password" name="password" />
            {needs_code && <CodeField />}
            <ErrorNotice error={reset.error} />
            <PrimaryButton type="submit" size="sm" loading={reset.isPending}>
              Set password
            </PrimaryButton>
          </Form>
        )}
      </QueryBoundary>
    </Gate>
  );
}
