import { ErrorNotice, Notice, PrimaryButton, QueryBoundary, Stack, Text, Untrusted } from '@postern/ui';
import { useMutation, useQuery } from '@tanstack/react-query';
import { useLocation, useNavigate } from 'react-router';
import { globalApi, unwrap } from '../api/client';
import { hasStatus } from '../api/errors';
import { queryClient } from '../api/queryClient';
import { BrandProvider } from '../app/brand';
import { Gate } from '../layout/Gate';
import { Redirect } from '../lib/Redirect';
import { PORTAL_KEY, type Visit } from './api';
import { RequestLink } from './RequestLink';

interface ConfirmLinkProps {
  token: string;
  tenant?: string;
  /** Who is signed in already. */
  current?: Visit | null;
}

/** Mail scanners open links, and some run the page. So nothing happens before the click. */
export function ConfirmLink({ token, tenant, current }: ConfirmLinkProps) {
  const navigate = useNavigate();
  const { pathname, search } = useLocation();
  const link = useQuery({
    queryKey: ['portal link', token],
    queryFn: () => unwrap(globalApi.POST('/api/v1/portal/link/inspect', { body: { token } })),
    staleTime: Infinity,
    gcTime: 0,
  });
  const confirm = useMutation({
    mutationFn: () => unwrap(globalApi.POST('/api/v1/portal/link/confirm', { body: { token } })),
    onSuccess: async () => {
      await queryClient.resetQueries({ queryKey: PORTAL_KEY });
      await navigate({ search }, { replace: true });
    },
  });

  const isSpent = hasStatus(link.error ?? confirm.error, 410);
  if (isSpent && current) return <Redirect to={pathname + search} />;
  return (
    <BrandProvider brand={link.data?.brand} isLoading={link.isLoading}>
      {isSpent ? (
        <RequestLink
          tenant={tenant}
          notice={<Notice tone="warning">That link has expired, or has been used already.</Notice>}
        />
      ) : (
        <Gate title="Your held mail">
          <QueryBoundary query={link} lines={2}>
            {({ email }) => (
              <Stack gap="4">
                <Text>
                  This link signs you in as <Untrusted fontWeight="medium">{email}</Untrusted>.
                </Text>
                <ErrorNotice error={confirm.error} />
                <PrimaryButton size="md" loading={confirm.isPending} onClick={() => confirm.mutate()}>
                  Continue
                </PrimaryButton>
              </Stack>
            )}
          </QueryBoundary>
        </Gate>
      )}
    </BrandProvider>
  );
}
