import type { Schemas } from '../api/types';

type BannerKind = Schemas['BannerKind'];

/** The most important first. */
export const BANNERS: Record<BannerKind, string> = {
  lookalike_name: 'Look-alike name',
  failed_authentication: 'Failed authentication',
  payment_request: 'Payment request',
  reply_to_elsewhere: 'Reply-To elsewhere',
  first_time_sender: 'First-time sender',
};

export const BANNER_KINDS = Object.keys(BANNERS) as BannerKind[];

/** "Safeguards: links, banners", or nothing while all are off. */
export function summariseSafeguards(safeguards: Schemas['Safeguards'] = {}) {
  const { rewrites_links, cleans_attachments, asks_for_passwords, banners = [] } = safeguards;
  const parts = [
    rewrites_links && 'links',
    cleans_attachments && 'attachments',
    asks_for_passwords && 'passwords',
    banners.length > 0 && 'banners',
  ].filter(Boolean);
  return parts.length > 0 ? `Safeguards: ${parts.join(', ')}` : '';
}

type Details = Record<string, unknown>;

/** For the audit log's entries, in the form of `items/deeds`. */
export const SAFEGUARD_WORDINGS = {
  'copy.original_sent': ({ mailbox }: Details) => ({
    title: 'Original attachments sent',
    deed: `had the original attachments sent to ${String(mailbox)}`,
  }),
  'copy.wrong_password': () => ({ title: 'Wrong password given', deed: 'gave a wrong password for an attachment' }),
  'copy.attachments_quarantined': ({ mailbox }: Details) => ({
    title: 'Attachments opened and quarantined',
    deed: `opened and quarantined the attachments for ${String(mailbox)}`,
  }),
  'gateway.arc_changed': ({ domain }: Details) =>
    domain
      ? { title: 'ARC key set', deed: 'set the ARC key' }
      : { title: 'ARC key removed', deed: 'removed the ARC key' },
  'gateway.link_key_rotated': () => ({ title: 'New link key made', deed: 'made a new link key' }),
};
