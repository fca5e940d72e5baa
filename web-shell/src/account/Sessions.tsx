import { Button, ErrorNotice, Section, Stack } from '@postern/ui';
import { useMutation } from '@tanstack/react-query';
import { globalApi, unwrap } from '../api/client';
import { useSession } from '../auth/session';

export function Sessions() {
  const { is_sso } = useSession();
  const signOut = useMutation({
    mutationFn: () => unwrap(globalApi.POST('/api/v1/auth/sign-out-everywhere')),
    onSuccess: () => location.assign('/sign-in'),
  });
  const which = is_sso ? 'that came through this identity provider' : 'on every device';
  return (
    <Section title="Sessions" description={`End your sessions ${which}, this one included.`}>
      <Stack gap="3">
        <ErrorNotice error={signOut.error} />
        <Button alignSelf="start" loading={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out everywhere
        </Button>
      </Stack>
    </Section>
  );
}
