import { CopyField, Text } from '@postern/ui';

/** The server's own idea of its address may not be the one that reaches it, so the link takes this page's. */
export function InvitationLink({ email, url, isMailed }: { email: string; url: string; isMailed?: boolean }) {
  return (
    <>
      <Text>
        {isMailed ? 'This link is being mailed to' : 'Send this link to'} <strong>{email}</strong>. It works once, and
        is not shown again.
      </Text>
      <CopyField label="set-up link" value={`${location.origin}/setup${new URL(url, location.origin).hash}`} />
    </>
  );
}
