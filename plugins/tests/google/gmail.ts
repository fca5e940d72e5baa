// The Gmail API.
import assert from 'node:assert/strict';
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import type { Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { Admin } from './admin.ts';
import { bodyOf, DANA, DAY, found, Google, Refusal, type Call } from './google.ts';

interface Message {
  id: string;
  threadId: string;
  user: string;
  raw: Buffer;
  labelIds: string[];
  at: number;
}

type Insertion = { raw?: string; labelIds?: string[]; threadId?: string };

const SYSTEM_LABELS = ['INBOX', 'SENT', 'SPAM', 'TRASH', 'UNREAD', 'DRAFT', 'CATEGORY_UPDATES'];
const [READ, MODIFY, DELETE] = [['gmail.readonly', 'gmail.modify', 'mail'], ['gmail.modify', 'mail'], ['mail']];
const MAX_JSON_BYTES = 5_000_000;

const header = (raw: Buffer, name: string) =>
  new RegExp(`^${name}: (.*)$`, 'im').exec(raw.toString('latin1', 0, 4000))?.[1];

export const gmailForm = (google: Google, values = {}) =>
  google.form(['gmail_url'], { backfill_per_minute: 60_000, ...values });

export class Gmail implements StandIn {
  readonly kind = 'email';
  readonly google = new Google();
  readonly admin = new Admin(this.google);
  readonly service = this.google.service;
  messages: Message[] = [];
  labels = [{ id: 'Label_1', name: 'Invoices' }];
  /** Users for whom Gmail is turned off. */
  readonly disabled = new Set<string>();
  /** Whether the next insertion is carried out, but answered with an error. */
  losesAnswer = false;
  private readonly history: { user: string; id: number; change: object }[] = [];
  private historyId = 1000;
  private oldestHistoryId = 0;

  static async start(): Promise<Gmail> {
    const gmail = new Gmail();
    gmail.route();
    await gmail.google.start();
    return gmail;
  }

  get connection() {
    return gmailForm(this.google);
  }

  deliver(raw: Buffer, more: Partial<Message> = {}): Message {
    const user = more.user ?? DANA;
    // The same ids come up in each mailbox.
    const id = (0x18c0 + this.history.filter((record) => record.user === user).length).toString(16);
    const message = { id, threadId: id, user, raw, labelIds: ['INBOX', 'UNREAD'], at: Date.now(), ...more };
    this.messages.push(message);
    this.record(message, 'messagesAdded');
    return message;
  }

  relabel(message: Message, added: string[], removed: string[]): void {
    message.labelIds = [...new Set([...message.labelIds, ...added])].filter((id) => !removed.includes(id));
    if (added.length > 0) this.record(message, 'labelsAdded', added);
    if (removed.length > 0) this.record(message, 'labelsRemoved', removed);
  }

  named = (name: string) => this.messages.filter(({ raw }) => header(raw, 'Subject') === name);
  add = (_: string, content: Buffer, ageInDays = 0) => void this.deliver(content, { at: Date.now() - ageInDays * DAY });
  change = (name: string) => this.relabel(found(this.named(name)[0]), [], ['INBOX']);
  remove = (name: string) => this.erase(found(this.named(name)[0]));
  throttle = () => this.google.throttle();
  expireTokens = () => this.google.expireTokens();
  expireCursors = () => void (this.oldestHistoryId = ++this.historyId);
  stop = () => this.service.stop();

  look(name: string): Look {
    const [message, twin] = this.named(name);
    assert.equal(twin, undefined);
    return { isInPlace: message?.labelIds.includes('INBOX') ?? false, content: message?.raw };
  }

  private record({ user, id, threadId, labelIds: now }: Message, kind: string, labelIds?: string[]): void {
    const change = {
      messages: [{ id, threadId }],
      [kind]: [{ message: { id, threadId, labelIds: now }, ...(labelIds && { labelIds }) }],
    };
    this.history.push({ user, id: (this.historyId += 7), change });
  }

  private erase(message: Message): void {
    this.messages = this.messages.filter((other) => other !== message);
    this.record(message, 'messagesDeleted');
  }

  private message({ user, path }: Call): Message {
    return found(this.messages.find((message) => message.user === user && message.id === path[0]));
  }

  private allLabels() {
    return [...SYSTEM_LABELS.map((id) => ({ id, name: id })), ...this.labels];
  }

  private route(): void {
    const on = (method: string, path: string, scopes: string[], answer: (call: Call) => Reply, prefix = '') =>
      this.google.on(`${method} ${prefix}/gmail/v1/users/me/${path}`, scopes, (call) => {
        const hasMailbox = this.google.users.some((user) => user.primaryEmail === call.user && user.isMailboxSetup);
        if (!hasMailbox || this.disabled.has(call.user))
          throw new Refusal(400, 'failedPrecondition', 'Mail service not enabled');
        return answer(call);
      });
    on('GET', 'profile', READ, ({ user }) => ({ json: { emailAddress: user, historyId: String(this.historyId) } }));
    on('GET', 'labels', READ, () => ({ json: { labels: this.allLabels() } }));
    on('GET', 'history', READ, ({ user, query }) => {
      const start = Number(query.get('startHistoryId'));
      found(start >= this.oldestHistoryId);
      const records = this.history.filter((record) => record.user === user && record.id > start);
      const { json } = this.google.page(
        query,
        'history',
        records.map(({ id, change }) => ({ id: String(id), ...change })),
      );
      return { json: { ...(json as object), historyId: String(this.historyId) } };
    });
    on('GET', 'messages', READ, (call) => this.list(call));
    on('GET', 'messages/*', READ, (call) => this.read(this.message(call), call.query.get('format')));
    on('POST', 'messages/*/modify', MODIFY, (call) => {
      const { addLabelIds = [], removeLabelIds = [] } = bodyOf<Record<string, string[]>>(call);
      this.relabel(this.message(call), addLabelIds, removeLabelIds);
      return this.read(this.message(call), 'minimal');
    });
    on('DELETE', 'messages/*', DELETE, (call) => {
      this.erase(this.message(call));
      return { status: 204 };
    });
    on('POST', 'messages', MODIFY, (call) => {
      assert.ok(call.request.body.length < MAX_JSON_BYTES, 'large mail must be uploaded');
      const insertion = bodyOf<Insertion>(call);
      assert.match(insertion.raw ?? '', /^[\w-]+=*$/);
      return this.insert(call, insertion, Buffer.from(insertion.raw ?? '', 'base64url'));
    });
    on('POST', 'messages', MODIFY, (call) => this.upload(call), '/upload');
  }

  private list({ user, query }: Call): Reply {
    const [, operator, operand = ''] =
      /^(?:(after|rfc822msgid):(\S+))?$/.exec(query.get('q') ?? '') ?? assert.fail('unknown search');
    const listed = this.messages
      .filter((message) => message.user === user)
      .filter(
        ({ labelIds }) => query.get('includeSpamTrash') === 'true' || !labelIds.some((id) => /SPAM|TRASH/.test(id)),
      )
      .filter(({ at }) => operator !== 'after' || at > Number(operand) * 1000)
      .filter(({ raw }) => operator !== 'rfc822msgid' || header(raw, 'Message-ID') === operand)
      .sort((one, other) => other.at - one.at);
    return this.google.page(
      query,
      'messages',
      listed.map(({ id, threadId }) => ({ id, threadId })),
    );
  }

  private read({ id, threadId, labelIds, at, raw }: Message, format: string | null): Reply {
    const json = { id, threadId, labelIds, internalDate: String(at), sizeEstimate: raw.length };
    if (format === 'minimal') return { json };
    if (format === 'raw')
      return { json: { ...json, raw: raw.toString('base64url') }, delivers: [header(raw, 'Subject') ?? ''] };
    assert.equal(format, 'metadata');
    return { json: { ...json, payload: { headers: [{ name: 'Message-Id', value: header(raw, 'Message-ID') }] } } };
  }

  private upload(call: Call): Reply {
    assert.equal(call.query.get('uploadType'), 'multipart');
    const boundary = /^multipart\/related; boundary=(.+)$/.exec(call.request.headers['content-type'] ?? '')?.[1];
    const [, fields = '', content = '', end] = `\r\n${call.request.body.toString('latin1')}`.split(`\r\n--${boundary}`);
    const inside = (part: string, type: string) => {
      const head = `\r\nContent-Type: ${type}\r\n\r\n`;
      assert.ok(part.startsWith(head) && end === '--');
      return part.slice(head.length);
    };
    const insertion = JSON.parse(inside(fields, 'application/json')) as Insertion;
    return this.insert(call, insertion, Buffer.from(inside(content, 'message/rfc822'), 'latin1'));
  }

  private insert({ user, query }: Call, { labelIds = [], threadId }: Insertion, raw: Buffer): Reply {
    const unknown = labelIds.find((id) => !this.allLabels().some((label) => label.id === id));
    if (unknown) throw new Refusal(400, 'invalidArgument', `Invalid label: ${unknown}`);
    found(!threadId || this.messages.some((message) => message.user === user && message.threadId === threadId));
    const at = query.get('internalDateSource') === 'dateHeader' ? Date.parse(header(raw, 'Date') ?? '') : Date.now();
    const message = this.deliver(raw, { user, labelIds, at, ...(threadId && { threadId }) });
    if (!this.losesAnswer) return this.read(message, 'minimal');
    this.losesAnswer = false;
    throw new Refusal(500, 'backendError');
  }
}
