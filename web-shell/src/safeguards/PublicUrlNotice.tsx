import { Notice } from '@postern/ui';
import { useSession } from '../auth/session';
import { useGateway } from '../gateway/useGateway';
import { AppLink } from '../lib/AppLink';

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Says so when recipients could not reach the links in altered mail, and draws nothing otherwise. */
export function PublicUrlNotice() {
  const isOperator = useSession().account.is_operator;
  const gateway = useGateway().data;
  const url = gateway?.public_url;
  if (!gateway || (url && !LOOPBACK.test(new URL(url).hostname))) return null;
  return (
    <Notice tone="warning">
      {url ? `The public URL is ${url}` : 'No public URL is set'}, so the links in altered mail will work only on the
      portal’s own machine. Delivered links cannot be mended later.{' '}
      {isOperator ? <AppLink to="/operator/deployment">Set the public URL</AppLink> : 'Ask an operator to set it.'}
    </Notice>
  );
}
