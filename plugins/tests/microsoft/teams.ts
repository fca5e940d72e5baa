// Teams, with one chat between Dana and Sam, and one team with one channel.
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import type { Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import type { Json } from './description.ts';
import { DANA } from './directory.ts';
import { DriveRoutes, WRITE } from './drive-routes.ts';
import { Drive } from './drive.ts';
import { DAY, filtered, found, iso, type Call } from './graph.ts';
import { TENANT } from './login.ts';
import { DIRECTORY_ROLES, Microsoft } from './stand-in.ts';

type Where = 'chat' | 'channel' | 'reply';

interface Message {
  name: string;
  where: Where;
  changed: number;
  fields: Json & { id: string; body: { contentType: string; content: string }; policyViolation?: Json };
}

const [CHAT, TEAM, CHANNEL, THREAD] = ['19:chat@thread.v2', 'team-id', '19:channel@thread.tacv2', '1000'];
const PLACES: Record<Where, Json> = {
  chat: { chatId: CHAT },
  channel: { channelIdentity: { teamId: TEAM, channelId: CHANNEL } },
  reply: { channelIdentity: { teamId: TEAM, channelId: CHANNEL }, replyToId: THREAD },
};
const ROUTES: [Where, string, string, string[]][] = [
  ['chat', 'Chat', '/chats/{id}/messages/{id}', [CHAT]],
  ['channel', 'ChannelMessage', '/teams/{id}/channels/{id}/messages/{id}', [TEAM, CHANNEL]],
  ['reply', 'ChannelMessage', '/teams/{id}/channels/{id}/messages/{id}/replies/{id}', [TEAM, CHANNEL, THREAD]],
];

export const member = (email: string, more: Json = {}): Json => ({
  '@odata.type': '#microsoft.graph.aadUserConversationMember',
  ...{
    userId: `${email.split('@')[0]}-id`,
    displayName: email.split('@')[0],
    email,
    tenantId: TENANT,
    roles: [],
    ...more,
  },
});
const html = (text: Buffer) => ({ contentType: 'html', content: `<p>${text.toString()}</p>` });
const isBlocked = ({ fields }: Message) => fields.policyViolation?.dlpAction === 'blockAccess';
const shape = (message: Message) => ({ ...message.fields, ...(isBlocked(message) && { body: html(Buffer.alloc(0)) }) });

export class Teams extends Microsoft implements StandIn {
  readonly kind = 'message';
  readonly drive = new Drive(this.graph, false);
  readonly chatMembers = [member(DANA.email), member('sam@acme.example')];
  readonly channelMembers = [...this.chatMembers];
  private readonly routes = new DriveRoutes(this.graph, this.drive);
  private readonly messages: Message[] = [];
  protected readonly busiestRoutes = [
    'GET /users/{id}/chats/getAllMessages/delta',
    'GET /teams/{id}/channels/getAllMessages',
  ];

  constructor() {
    super();
    const blocking = ['Chat.UpdatePolicyViolation.All', 'ChannelMessage.UpdatePolicyViolation.All'];
    const reading = ['Chat.Read.All', 'ChannelMessage.Read.All', 'Team.ReadBasic.All', 'Channel.ReadBasic.All'];
    this.login.roles = [...DIRECTORY_ROLES, ...reading, 'ChannelMember.Read.All', ...blocking, ...WRITE];
    this.serveMessages();
    this.servePlaces();
  }

  override async start(): Promise<this> {
    this.connection.values.files_host = await this.routes.listen();
    return super.start();
  }

  /** Takes the chat, the channel and a thread in turn. */
  add(name: string, content: Buffer, ageInDays = 0): void {
    const [where = 'chat'] = ROUTES[this.messages.length % ROUTES.length] ?? [];
    const sent = iso(Date.now() - ageInDays * DAY);
    this.post(name, where, { body: html(content), createdDateTime: sent, lastModifiedDateTime: sent });
  }

  /** A chat's ids are those of the channel over again. */
  post(name: string, where: Where, more: Json): void {
    const id = String(2000 + this.messages.filter((other) => (other.where === 'chat') === (where === 'chat')).length);
    const from = { user: { id: DANA.id, displayName: DANA.displayName } };
    const times = { createdDateTime: iso(), lastModifiedDateTime: iso() };
    const fields = {
      id,
      messageType: 'message',
      from,
      body: html(Buffer.from(name)),
      ...times,
      ...PLACES[where],
      ...more,
    };
    this.messages.push({ name, where, changed: this.graph.tick(), fields });
  }

  change(name: string, content: Buffer): void {
    this.update(this.named(name), { body: html(content), lastEditedDateTime: iso() });
  }

  remove(name: string): void {
    this.update(this.named(name), { body: html(Buffer.alloc(0)), deletedDateTime: iso() });
  }

  look(name: string): Look {
    const message = this.named(name);
    return { isInPlace: !isBlocked(message), content: Buffer.from(shape(message).body.content) };
  }

  private named(name: string): Message {
    return found(this.messages.find((message) => message.name === name));
  }

  private update(message: Message, change: Json): void {
    Object.assign(message.fields, change, { lastModifiedDateTime: iso() });
    message.changed = this.graph.tick();
  }

  private delivering(reply: Reply & { json: { value: Json[] } }): Reply {
    const isSent = ({ fields }: Message) =>
      reply.json.value.some(({ id, chatId }) => id === fields.id && chatId === fields.chatId);
    return { ...reply, delivers: this.messages.filter(isSent).map(({ name }) => name) };
  }

  private serveMessages(): void {
    const [graph, gives] = [this.graph, 'chatMessage'];
    const listed = (call: Call, isWanted: (message: Message) => boolean) => {
      if (Number(call.options.get('$top')) > 50) throw new Error('$top is at most 50');
      return filtered(call, this.messages.filter(isWanted).map(shape), ['lastModifiedDateTime']);
    };
    graph.on(
      'GET /users/{id}/chats/getAllMessages/delta',
      { roles: ['Chat.Read.All'], gives, isUnlisted: true },
      (call) =>
        this.delivering(
          graph.delta(call, (mark) => listed(call, ({ where, changed }) => where === 'chat' && changed > mark)),
        ),
    );
    graph.on('GET /teams/{id}/channels/getAllMessages', { roles: ['ChannelMessage.Read.All'], gives }, (call) =>
      this.delivering(
        graph.list(
          call,
          listed(call, ({ where }) => where !== 'chat'),
        ),
      ),
    );
    for (const [where, scope, route, parents] of ROUTES) {
      const at = ({ ids }: Call) =>
        found(this.messages.find((one) => one.where === where && ids.join() === [...parents, one.fields.id].join()));
      graph.on(`GET ${route}`, { roles: [`${scope}.Read.All`], gives }, (call) => ({ json: shape(at(call)) }));
      graph.on(`PATCH ${route}`, { roles: [`${scope}.UpdatePolicyViolation.All`], takes: gives }, (call) => {
        if (Object.keys(call.json).join() !== 'policyViolation') throw new Error('an application can set nothing else');
        this.update(at(call), call.json);
        return { status: 200 };
      });
    }
  }

  private servePlaces(): void {
    const { graph } = this;
    const team = { id: TEAM, displayName: 'Finance', visibility: 'public' };
    const [ofTeams, ofChats] = [
      { roles: ['Team.ReadBasic.All'], gives: 'team' },
      { roles: ['Chat.Read.All'], gives: 'chat' },
    ];
    graph.on('GET /teams', ofTeams, (call) => graph.list(call, [team]));
    graph.on('GET /teams/{id}', ofTeams, () => ({ json: team }));
    graph.on('GET /teams/{id}/channels/{id}', { roles: ['Channel.ReadBasic.All'], gives: 'channel' }, () => ({
      json: { id: CHANNEL, displayName: 'General', membershipType: 'standard', tenantId: TENANT },
    }));
    const gives = 'conversationMember';
    graph.on('GET /teams/{id}/channels/{id}/allMembers', { roles: ['ChannelMember.Read.All'], gives }, (call) =>
      graph.list(call, this.channelMembers),
    );
    graph.on('GET /chats/{id}', ofChats, () => ({
      json: { id: CHAT, chatType: 'group', topic: null, tenantId: TENANT },
    }));
    graph.on('GET /chats/{id}/members', { ...ofChats, gives }, (call) => graph.list(call, this.chatMembers));
  }
}
