// What the stand-in's Slack workspace holds, and what its people do in it.
export type Json = Record<string, unknown>;

export const TEAM = 'T0ACME0001';
export const [ADMIN, DANA, GUEST, ROBIN, BOT] = ['U0ADMIN001', 'U0DANA0001', 'U0GUEST001', 'U0ROBIN001', 'U0BOT00001'];
export const GENERAL = 'C0GENERAL1';

export interface Channel {
  id: string;
  name: string;
  members: string[];
  is_private?: boolean;
  is_ext_shared?: boolean;
}

export interface Message {
  channel: string;
  ts: string;
  user: string;
  text: string;
  thread_ts?: string;
  subtype?: string;
  edited?: { user: string; ts: string };
  blocks?: Json[];
  attachments?: Json[];
  files?: string[];
}

export interface File {
  id: string;
  name: string;
  user: string;
  created: number;
  content: Buffer;
  edit_timestamp?: number;
  public_url_shared?: boolean;
  isDeleted?: boolean;
  /** Its download ends in the sign-in page, whatever the token. */
  isRefused?: boolean;
  /** Fields that replace the usual ones. */
  oddities?: Json;
}

const person = (id: string, real_name: string, email?: string, more: Json = {}) => ({
  id,
  team_id: TEAM,
  name: real_name.toLowerCase().split(' ')[0],
  deleted: false,
  is_bot: false,
  is_admin: false,
  profile: { real_name, email },
  ...more,
});

export class Workspace {
  users = [
    person(ADMIN, 'Sam Admin', 'sam@acme.example', { is_admin: true }),
    person(DANA, 'Dana Reed', 'dana@acme.example'),
    person(GUEST, 'Gil Guest', 'gil@agency.example', { is_restricted: true }),
    person('U0LEAVER01', 'Lee Leaver', 'lee@acme.example', { deleted: true }),
    person(BOT, 'Postern', undefined, { is_bot: true }),
    person(ROBIN, 'Robin Ash', 'robin@partner.example', { team_id: 'T0PARTNER1' }),
  ];
  groups = [{ id: 'S0FINANCE1', team_id: TEAM, name: 'Finance', handle: 'finance', users: [ADMIN, DANA] }];
  channels: Channel[] = [{ id: GENERAL, name: 'general', members: [ADMIN, DANA] }];
  messages: Message[] = [];
  files: File[] = [];
  /** These three have the newest first. */
  logins: Json[] = [];
  appLog: Json[] = [];
  auditLog: Json[] = [];
  isPaid = true;
  adminsMayDelete = true;
  botsMayReadThreads = true;
  private serial = 0;
  private lastMicroseconds = 0;

  newId(prefix: string): string {
    return `${prefix}0${String(++this.serial).padStart(8, '0')}`;
  }

  newTs(ageInDays = 0): string {
    this.lastMicroseconds = Math.max(Date.now() * 1000, this.lastMicroseconds + 1);
    return String(this.lastMicroseconds - ageInDays * 86_400e6).replace(/\d{6}$/, '.$&');
  }

  addChannel(name: string, more: Partial<Channel> = {}): string {
    const id = this.newId('C');
    this.channels.push({ id, name, members: [ADMIN, DANA, BOT], ...more });
    return id;
  }

  post(text: string, more: Partial<Message> = {}, ageInDays = 0): Message {
    const message = { channel: GENERAL, ts: this.newTs(ageInDays), user: DANA, text, ...more };
    this.messages.push(message);
    return message;
  }

  edit(message: Message, text: string): void {
    Object.assign(message, { text, edited: { user: message.user, ts: this.newTs() } });
  }

  repliesTo({ channel, ts }: Message): Message[] {
    return this.messages.filter((one) => one.channel === channel && one.thread_ts === ts);
  }

  delete(message: Message): void {
    if (this.repliesTo(message).length === 0) this.messages = this.messages.filter((one) => one !== message);
    else Object.assign(message, { subtype: 'tombstone', text: 'This message was deleted.', user: 'USLACKBOT' });
  }

  upload(name: string, content: Buffer | string, more: Partial<File> = {}, channel = GENERAL, ageInDays = 0): File {
    const id = this.newId('F');
    const { ts } = this.post('', { channel, files: [id] }, ageInDays);
    const file = { id, name, user: DANA, created: parseInt(ts), content: Buffer.from(content), ...more };
    this.files.push(file);
    return file;
  }

  carriers(file: File): Message[] {
    return this.messages.filter((message) => message.files?.includes(file.id));
  }

  channel(id: string | undefined): Channel | undefined {
    return this.channels.find((channel) => channel.id === id);
  }
}
