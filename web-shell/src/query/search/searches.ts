import type { Condition, EntityType } from '../../api/types';
import { allOf, anyOf, where } from '../selection';

export interface Search {
  title: string;
  type: EntityType;
  condition: Condition;
}

/** Shorter text has no index. */
export const MIN_LENGTH = 3;
const HASHES: Record<number, string> = { 32: 'md5', 40: 'sha1', 64: 'sha256' };

/** Undoes hxxp:// and [.], with which analysts make an indicator safe to pass round. */
const refanged = (text: string) => text.replace(/^hxxp/i, 'http').replace(/[[(]([.:@])[\])]/g, '$1');

const emails = (title: string, condition: Condition): Search => ({ title, type: 'email', condition });

const messages = (condition: Condition): Search => ({ title: 'Chat messages', type: 'message', condition });

/** What the text could be, each as a search. An index answers those of mail. A link's path is content. */
export function searchesFor(typed: string, mayReadContent = true): Search[] {
  const text = typed.trim();
  if (text.length < MIN_LENGTH) return [];
  const hash = /^[\da-f]+$/i.test(text) && HASHES[text.length];
  if (hash) {
    return [
      emails('Emails with this file', where(`attachment_${hash}`, 'is', text)),
      { title: 'Files', type: 'file', condition: where(hash, 'is', text) },
    ];
  }
  const plain = refanged(text).replace(/^<(.+)>$/, '$1');
  const [, scheme, host, path = ''] = /^(https?:\/\/)?([^\s/@?#]+\.[^\s/@?#]+)([/?#]\S*)?$/i.exec(plain) ?? [];
  const hostname = host && URL.parse(`http://${host}`)?.hostname;
  const onHost = hostname ? [where('link_hosts', 'is', hostname)] : [];
  if (hostname && (scheme || path)) {
    const link = allOf(...onHost, ...(mayReadContent && path.length > 1 ? [where('links', 'contains', path)] : []));
    return [emails('Link', link), messages(link)];
  }
  return [
    ...(/\s/.test(plain) ? [] : [emails('Message-ID', where('message_id', 'is', plain))]),
    emails('Sender', anyOf(where('from', 'contains', plain), where('from_name', 'contains', plain))),
    emails('Subject', where('subject', 'contains', text)),
    ...onHost.map((condition) => emails('Link', condition)),
    { title: 'Files', type: 'file', condition: where('name', 'contains', text) },
    messages(anyOf(where('from', 'contains', plain), where('channel_name', 'contains', text), ...onHost)),
  ];
}
