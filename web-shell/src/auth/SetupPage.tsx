import {
  ErrorNotice,
  Form,
  humanise,
  PrimaryButton,
  QueryBoundary,
  Text,
  TextField,
  type FormValues,
} from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useLocation, useNavigate } from 'react-router';
import { globalApi, unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import type { Schemas } from '../api/types';
import { Gate } from '../layout/Gate';
import { AppLink } from '../lib/AppLink';
import { tenantPath } from '../tenant/context';
import { useSecondStep } from './CodeField';
import { NewPasswordField } from './NewPasswordField';
import { beginSession } from './session';
import { ssoPath } from './sso';

function AcceptForm({ token, offer }: { token: string; offer: Schemas['Invitation'] }) {
  const navigate = useNavigate();
  const accept = useMutation({
    mutationFn: (value: FormValues) =>
      unwrap(
        globalApi.POST('/api/v1/auth/invitation/accept', {
          body: { token, email: value('email'), name: value('name'), password: value('password'), code: value('code') },
        }),
      ),
    onSuccess: async () => {
      await beginSession();
      await navigate(offer.tenant ? tenantPath(offer.tenant) : '/', { replace: true });
    },
  });
  const secondStep = useSecondStep(accept.error);
  return (
    <Form onSubmit={(value) => accept.mutate(value)}>
      <TextField
        label="Email"
        name="email"
        inputMode="email"
        autoComplete="username"
        required
        defaultValue={offer.email ?? ''}
        readOnly={!!offer.email}
        _readOnly={{ bg: 'bg.muted' }}
      />
      {offer.needs_existing_password ? (
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
          help={
            <>
              You already have an account. Give its password, or <AppLink to="/forgot">reset it</AppLink> first.
            </>
          }
        />
      ) : (
        <>
          <TextField label="Your name" name="name" autoComplete="name" required />
          <NewPasswordField label="Password" name="password" />
        </>
      )}
      {secondStep.field}
      <ErrorNotice error={secondStep.error} />
      <PrimaryButton type="submit" size="sm" loading={accept.isPending}>
        {offer.needs_existing_password ? 'Accept invitation' : 'Create account'}
      </PrimaryButton>
      {offer.has_sso && <AppLink to={ssoPath(offer.tenant)}>Join with single sign-on instead</AppLink>}
    </Form>
  );
}

export default function SetupPage() {
  // The token is in the fragment, which reaches no server's log.
  const token = useLocation().hash.slice(1);
  const query = useQuery({
    queryKey: ['invitation', token],
    queryFn: () => unwrap(globalApi.POST('/api/v1/auth/invitation', { body: { token } })),
    staleTime: Infinity,
  });

  if (hasStatus(query.error, 404)) {
    return (
      <Gate title="This link no longer works" intro="A set-up link works once, and expires.">
        <Text>
          If you have used it already, <AppLink to="/sign-in">sign in</AppLink>. Otherwise ask for a new one.
        </Text>
      </Gate>
    );
  }
  const { tenant, role_id, role_name } = query.data ?? {};
  const intro = tenant
    ? `Your role there: ${role_name ?? humanise(role_id ?? '')}.`
    : 'This account will be an operator: it creates tenants and runs the portal.';
  return (
    <Gate title={tenant ? `Join ${tenant}` : 'Set up your account'} intro={query.data && intro}>
      <QueryBoundary query={query}>{(offer) => <AcceptForm key={token} token={token} offer={offer} />}</QueryBoundary>
    </Gate>
  );
}
