import { ErrorNotice, Form, Notice, PrimaryButton, Text, TextField } from '@postern/ui';
import { useSearchParams } from 'react-router';
import { Gate } from '../layout/Gate';
import { AppLink } from '../lib/AppLink';
import { useSso } from './sso';

const FAILURES = new Map([
  ['expired', 'The sign-in took too long, or began in another window or browser. Try again.'],
  ['denied', 'Your identity provider did not sign you in.'],
  ['email_refused', 'Your email address is not accepted here. Your administrator finds the cause in the audit log.'],
  ['not_a_member', 'You are not a member of that organisation’s portal. Ask your administrator for an invitation.'],
  ['other_identity', 'Your address belongs to a member who signed in as another user. Ask your administrator.'],
  ['throttled', 'Too many sign-ins from your network. Try again in a few minutes.'],
]);
const OTHER_FAILURE = 'Single sign-on failed. Your administrator finds the cause in the audit log.';

export default function SsoPage() {
  const [params] = useSearchParams();
  const sso = useSso(params.get('next'));
  const failure = params.get('error');
  return (
    <Gate title="Single sign-on" intro="Continue with your organisation’s identity provider.">
      <Form onSubmit={(value) => sso.mutate(value('organisation'))}>
        {failure && sso.isIdle && <Notice tone="error">{FAILURES.get(failure) ?? OTHER_FAILURE}</Notice>}
        <TextField
          label="Work email or organisation"
          name="organisation"
          autoComplete="username"
          defaultValue={params.get('organisation') ?? ''}
          required
          autoFocus
        />
        <ErrorNotice error={sso.error} />
        <PrimaryButton type="submit" size="sm" loading={sso.isPending}>
          Continue
        </PrimaryButton>
        <Text fontSize="xs">
          <AppLink to="/sign-in">Use a password instead</AppLink>
        </Text>
      </Form>
    </Gate>
  );
}
