import { ErrorNotice, Form, Notice, PrimaryButton, Text, TextField } from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { Gate } from '../layout/Gate';
import { AppLink } from '../lib/AppLink';

export default function ForgotPage() {
  const request = useMutation({
    mutationFn: (email: string) => unwrap(globalApi.POST('/api/v1/auth/reset', { body: { email } })),
  });
  return (
    <Gate title="Reset your password" intro="You get a link by mail, with which you choose a new one.">
      <Form onSubmit={(value) => request.mutate(value('email'))}>
        <TextField label="Email" name="email" inputMode="email" autoComplete="username" required autoFocus />
        <ErrorNotice error={request.error} />
        {request.isSuccess && (
          <Notice tone="success">If {request.variables} has a password here, a mail is on its way.</Notice>
        )}
        <PrimaryButton type="submit" size="sm" loading={request.isPending}>
          Send a link
        </PrimaryButton>
        <Text fontSize="xs">
          <AppLink to="/sign-in">Back to sign in</AppLink>
        </Text>
      </Form>
    </Gate>
  );
}
