import { CopyField, Text } from '@postern/ui';

/** A server without a public URL names its own machine, so the link then takes this page's address. */
function reachable(url: string): string {
  const { hostname, hash } = new URL(url, location.origin);
  return /^(127\.[\d.]+|localhost|\[::1\])$/.test(hostname) ? `${location.origin}/setup${hash}` : url;
}

/** The server keeps the `url` from an inviter who may not read what it would open. */
export function InvitationLink({ email, url, isMailed }: { email: string; url?: string | null; isMailed?: boolean }) {
  if (!url) {
    return (
      <Text>
        The invitation is being mailed to <strong>{email}</strong>.
      </Text>
    );
  }
  return (
    <>
      <Text>
        {isMailed ? 'This link is being mailed to' : 'Send this link to'} <strong>{email}</strong>. It works once, and
        is not shown again.
      </Text>
      <CopyField label="set-up link" value={reachable(url)} />
    </>
  );
}
