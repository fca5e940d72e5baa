import { chakra, Section } from '@postern/ui';
import type { EmailProfile } from '../api/types';
import { useTenant } from '../tenant/context';

export function BodyPreview({ email }: { email: EmailProfile }) {
  const { name } = useTenant();
  if (email.content_expired_at) return <Section title="Body">It is no longer kept.</Section>;
  return (
    <Section
      title="Body"
      description="Links are disabled and nothing remote loads. Reading is recorded in the audit log."
      flush
    >
      <chakra.iframe
        title="Message body"
        sandbox=""
        src={`/api/v1/preview/${email.entityId}?tenant=${encodeURIComponent(name)}`}
        w="full"
        h="calc(100dvh - 16rem)"
        minH="80"
        bg="white"
      />
    </Section>
  );
}
