// The Web API's methods, each with the scope that it needs.
import { ADMIN, BOT, TEAM, type Channel, type File, type Json, type Message, type Workspace } from './workspace.ts';

export const PAGE_SIZE = 3;

export class Refusal extends Error {}

export function refuse(code: string): never {
  throw new Refusal(code);
}

export interface Call {
  slack: Workspace;
  user: string;
  args: Record<string, string | undefined>;
  filesOrigin: string;
  uploads: Map<string, { name: string; length: number; content?: Buffer }>;
  /** One page of a list, from the call's cursor on. */
  page: <T>(all: T[], keyOf: (item: T) => unknown) => { items: T[]; paging: Json };
  /** Notes that the reply carries that message's text. */
  deliver: (message: Message) => void;
}

const maySee = ({ user }: Call, channel?: Channel) =>
  channel?.members.includes(user) === true || (user !== BOT && channel?.is_private !== true);

function visibleChannel(call: Call): Channel {
  const channel = call.slack.channel(call.args.channel ?? call.args.channel_id);
  return channel && (!channel.is_private || maySee(call, channel)) ? channel : refuse('channel_not_found');
}

function enteredChannel(call: Call): Channel {
  const channel = visibleChannel(call);
  return maySee(call, channel) ? channel : refuse('not_in_channel');
}

const seesFile = (call: Call, file: File) =>
  file.user === call.user || call.slack.carriers(file).some(({ channel }) => maySee(call, call.slack.channel(channel)));

function namedFile(call: Call): File {
  const file = call.slack.files.find((one) => one.id === call.args.file && seesFile(call, one));
  return file?.isDeleted ? refuse('file_deleted') : (file ?? refuse('file_not_found'));
}

const channelJson = ({ members, ...channel }: Channel, user: string) => ({
  ...channel,
  context_team_id: TEAM,
  is_member: members.includes(user),
});

function fileJson({ slack, filesOrigin }: Call, file: File, hasShares = false): Json {
  const { id, name, user, created, edit_timestamp, content, public_url_shared = false } = file;
  const carriers = (isPrivate: boolean) =>
    slack.carriers(file).filter(({ channel }) => Boolean(slack.channel(channel)?.is_private) === isPrivate);
  const shares = (isPrivate: boolean) =>
    Object.fromEntries(carriers(isPrivate).map(({ channel, ts, thread_ts }) => [channel, [{ ts, thread_ts }]]));
  return {
    ...{ id, name, title: name, user, created, edit_timestamp, size: content.length, public_url_shared },
    ...{ mode: 'hosted', mimetype: 'text/plain', pretty_type: 'Plain Text', is_public: carriers(false).length > 0 },
    url_private_download: `${filesOrigin}/files-pri/${TEAM}-${id}/download/${encodeURIComponent(name)}`,
    permalink: `https://acme.slack.example/files/${user}/${id}/${encodeURIComponent(name)}`,
    permalink_public: `https://slack-files.example/${TEAM}-${id}-opensesame`,
    ...{ channels: Object.keys(shares(false)), groups: Object.keys(shares(true)), ims: [] },
    shares: hasShares ? { public: shares(false), private: shares(true) } : undefined,
    ...file.oddities,
  };
}

function messageJson(call: Call, message: Message): Json {
  const replies = call.slack.repliesTo(message);
  const stub = (id: string) =>
    call.slack.files.find((file) => file.id === id)?.isDeleted
      ? { id, mode: 'tombstone' }
      : { id, file_access: 'check_file_info' };
  call.deliver(message);
  return {
    ...{ type: 'message', ...message, channel: undefined, files: message.files?.map(stub) },
    ...(message.user === BOT && { bot_id: 'B0POSTERN1' }),
    ...(replies.length > 0 && { thread_ts: message.ts, reply_count: replies.length, latest_reply: replies.at(-1)?.ts }),
  };
}

function messagesPage(call: Call, all: Message[], first: Message[] = []): Json {
  const { oldest, latest, inclusive } = call.args;
  const isWithin = ({ ts }: Message) =>
    [oldest, latest].includes(ts) ? inclusive === 'true' : (!oldest || ts > oldest) && (!latest || ts < latest);
  const { items, paging } = call.page(all.filter(isWithin), ({ ts }) => ts);
  return { messages: [...first, ...items].map((message) => messageJson(call, message)), ...paging };
}

function numberedPage<T>({ args }: Call, all: T[]) {
  const [page, total] = [Number(args.page ?? 1), all.length];
  const paging = { count: PAGE_SIZE, total, page, pages: Math.ceil(total / PAGE_SIZE) };
  return { items: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), paging };
}

function checkAdminLog({ slack, user }: Call): void {
  if (user !== ADMIN) refuse('not_allowed_token_type');
  if (!slack.isPaid) refuse('paid_only');
}

const mayDelete = ({ slack, user }: Call, owner: string) => user === owner || (user === ADMIN && slack.adminsMayDelete);

export const METHODS: Record<string, [scope: string, answer: (call: Call) => Json]> = {
  'auth.test': [
    '',
    ({ slack, user }) => {
      const name = slack.users.find(({ id }) => id === user)?.name;
      return { url: 'https://acme.slack.example/', team: 'Acme', team_id: TEAM, user: name, user_id: user };
    },
  ],
  'users.list': [
    'users:read',
    (call) => {
      const own = call.slack.users.filter(({ team_id }) => team_id === TEAM);
      const { items, paging } = call.page(own, ({ id }) => id);
      return { members: items, cache_ts: 0, ...paging };
    },
  ],
  'users.info': [
    'users:read',
    ({ slack, args }) => ({ user: slack.users.find(({ id }) => id === args.user) ?? refuse('user_not_found') }),
  ],
  'usergroups.list': [
    'usergroups:read',
    ({ slack, args }) => ({
      usergroups: slack.isPaid
        ? slack.groups.map((group) => ({ ...group, users: args.include_users ? group.users : undefined }))
        : refuse('plan_upgrade_required'),
    }),
  ],
  'conversations.list': [
    'channels:read',
    (call) => {
      const wantsPrivate = call.args.types?.includes('private_channel');
      const listed = call.slack.channels.filter((one) => !one.is_private || (wantsPrivate && maySee(call, one)));
      const { items, paging } = call.page(listed, ({ id }) => id);
      return { channels: items.map((channel) => channelJson(channel, call.user)), ...paging };
    },
  ],
  'conversations.info': ['channels:read', (call) => ({ channel: channelJson(visibleChannel(call), call.user) })],
  'conversations.members': [
    'channels:read',
    (call) => {
      const { items, paging } = call.page(visibleChannel(call).members, (id) => id);
      return { members: items, ...paging };
    },
  ],
  'conversations.join': [
    'channels:join',
    (call) => {
      const channel = visibleChannel(call);
      if (channel.is_private) refuse('method_not_supported_for_channel_type');
      channel.members.push(call.user);
      const announcement = { channel: channel.id, user: call.user, subtype: 'channel_join' };
      call.slack.post(`<@${call.user}> has joined the channel`, announcement);
      return { channel: channelJson(channel, call.user) };
    },
  ],
  'conversations.history': [
    'channels:history',
    (call) => {
      const { id } = enteredChannel(call);
      const all = call.slack.messages.filter(({ channel, thread_ts }) => channel === id && !thread_ts);
      all.sort((one, other) => other.ts.localeCompare(one.ts));
      return { ...messagesPage(call, all), pin_count: 0, channel_actions_ts: null, channel_actions_count: 0 };
    },
  ],
  'conversations.replies': [
    'channels:history',
    (call) => {
      const [{ id }, { slack, args, user }] = [enteredChannel(call), call];
      if (user === BOT && !slack.botsMayReadThreads) refuse('not_allowed_token_type');
      const parent = slack.messages.find(({ channel, ts }) => channel === id && ts === args.ts);
      return parent ? messagesPage(call, slack.repliesTo(parent), [parent]) : refuse('thread_not_found');
    },
  ],
  'chat.postMessage': [
    'chat:write',
    (call) => {
      const [{ id: channel }, { text = '', thread_ts, attachments }] = [enteredChannel(call), call.args];
      if (!text && !attachments) refuse('no_text');
      const parts = attachments ? (JSON.parse(attachments) as Json[]) : undefined;
      const message = call.slack.post(text, { channel, user: call.user, thread_ts, attachments: parts });
      return { channel, ts: message.ts, message: messageJson(call, message) };
    },
  ],
  'chat.delete': [
    'chat:write',
    (call) => {
      const [{ id }, { slack, args }] = [enteredChannel(call), call];
      const message = slack.messages.find(({ channel, ts }) => channel === id && ts === args.ts);
      if (!message || message.subtype === 'tombstone') refuse('message_not_found');
      if (!mayDelete(call, message.user)) refuse('cant_delete_message');
      slack.delete(message);
      return { channel: id, ts: args.ts };
    },
  ],
  'files.list': [
    'files:read',
    (call) => {
      const all = call.slack.files.filter((file) => !file.isDeleted && seesFile(call, file)).toReversed();
      const { items, paging } = numberedPage(call, all);
      return { files: items.map((file) => fileJson(call, file)), paging };
    },
  ],
  'files.info': ['files:read', (call) => ({ file: fileJson(call, namedFile(call), true), comments: [] })],
  'files.delete': [
    'files:write',
    (call) => {
      const file = namedFile(call);
      file.isDeleted = mayDelete(call, file.user) || refuse('cant_delete_file');
      return {};
    },
  ],
  'files.revokePublicURL': [
    'files:write',
    (call) => {
      if (call.user === BOT) refuse('not_allowed_token_type');
      return { file: fileJson(call, Object.assign(namedFile(call), { public_url_shared: false })) };
    },
  ],
  'files.getUploadURLExternal': [
    'files:write',
    ({ slack, args, uploads, filesOrigin }) => {
      const file_id = slack.newId('F');
      uploads.set(file_id, { name: args.filename ?? refuse('invalid_arguments'), length: Number(args.length) });
      return { file_id, upload_url: `${filesOrigin}/upload/v1/${file_id}` };
    },
  ],
  'files.completeUploadExternal': [
    'files:write',
    (call) => {
      const { slack, args, user, uploads } = call;
      const [{ id }] = JSON.parse(args.files ?? '') as [{ id: string }];
      const { name, content, length } = uploads.get(id) ?? refuse('file_not_found');
      if (content?.length !== length) refuse('file_not_found');
      const channels = (args.channel_id ?? args.channels)?.split(',') ?? [];
      for (const channel of channels) enteredChannel({ ...call, args: { channel } });
      uploads.delete(id);
      slack.files.push({ id, name, user, content, created: parseInt(slack.newTs()) });
      for (const channel of channels) slack.post('', { channel, user, thread_ts: args.thread_ts, files: [id] });
      return { files: [{ id, title: name }] };
    },
  ],
  'team.accessLogs': [
    'admin',
    (call) => {
      checkAdminLog(call);
      const { items, paging } = call.page(call.slack.logins, (row) => `${String(row.user_id)} ${String(row.ip)}`);
      return { logins: items, ...paging };
    },
  ],
  'team.integrationLogs': [
    'admin',
    (call) => {
      checkAdminLog(call);
      const { items, paging } = numberedPage(call, call.slack.appLog);
      return { logs: items, paging };
    },
  ],
};
