// Exchange Online, in which only Dana has a mailbox.
import type { Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import type { Json } from './description.ts';
import { DANA } from './directory.ts';
import { Entra, ENTRA_ROLES } from './entra.ts';
import { DAY, found, iso, Refusal, type Call } from './graph.ts';
import { DIRECTORY_ROLES, Microsoft } from './stand-in.ts';

interface Message {
  id: string;
  name: string;
  content: Buffer;
  received: number;
  /** Undefined once it is deleted for good. */
  folder?: string;
  home: string;
  changed: number;
  /** When it last left each folder. */
  left: Map<string, number>;
  isDraft?: boolean;
  isCorrupt?: boolean;
}

interface Folder {
  id: string;
  displayName: string;
  isHidden: boolean;
  changed: number;
}

/** No listing shows it. */
export const DELETIONS = 'recoverableitemsdeletions-id=';
const READ = ['Mail.Read', 'Mail.ReadWrite'];
const WRITE = ['Mail.ReadWrite'];

export class Exchange extends Microsoft implements StandIn {
  readonly kind = 'email';
  readonly entra = new Entra(this.graph, this.directory);
  readonly folders: Folder[] = [];
  /** The ids of users whose mailboxes a policy closes to the application. */
  readonly fenced: string[] = [];
  private readonly messages: Message[] = [];
  protected readonly busiestRoutes = [
    'GET /users/{id}/mailFolders/{id}/messages/delta',
    'GET /users/{id}/messages/{id}/$value',
  ];

  constructor() {
    super();
    this.login.roles = [...DIRECTORY_ROLES, ...ENTRA_ROLES, ...WRITE, 'User.RevokeSessions.All'];
    // Names follow the user's language.
    this.addFolder('inbox', 'Posteingang');
    this.addFolder('junkemail', 'Junk-E-Mail');
    this.addFolder('archive', 'Archiv');
    this.addFolder('projects', 'Projekte');
    this.serveFolders();
    this.serveMessages();
  }

  addFolder(key: string, displayName: string, isHidden = false): Folder {
    const folder = { id: `${key}-id=`, displayName, isHidden, changed: this.graph.tick() };
    this.folders.push(folder);
    return folder;
  }

  add(name: string, content: Buffer, ageInDays = 0, folder = 'inbox-id='): void {
    const [changed, received] = [this.graph.tick(), Date.now() - ageInDays * DAY];
    this.messages.push({
      id: `AAk-${changed}==`,
      name,
      content,
      received,
      folder,
      home: folder,
      changed,
      left: new Map(),
    });
  }

  named(name: string): Message {
    return found(this.messages.find((message) => message.name === name));
  }

  move(name: string, folder: string | undefined): void {
    const message = this.named(name);
    message.changed = this.graph.tick();
    message.left.set(message.folder ?? '', message.changed);
    message.folder = folder;
  }

  change(name: string): void {
    this.move(name, 'archive-id=');
  }

  remove(name: string): void {
    this.move(name, undefined);
  }

  look(name: string): Look {
    const { folder, home, content } = this.named(name);
    return { isInPlace: folder === home, content };
  }

  private enter({ ids: [user], headers }: Call): void {
    if (this.fenced.includes(user)) throw new Refusal(403, 'ErrorAccessDenied');
    if (user !== DANA.id) throw new Refusal(404, 'MailboxNotEnabledForRESTAPI');
    if (!String(headers.prefer).includes('IdType="ImmutableId"')) throw new Error('its ids would not last');
  }

  private folder(call: Call, id = call.ids[1]): Json & { id: string } {
    this.enter(call);
    if (`${id}-id=` === DELETIONS || id === DELETIONS) return { id: DELETIONS, displayName: 'Deletions' };
    const folder = this.folders.find((one) => [id, `${id}-id=`].includes(one.id));
    const { displayName, isHidden, id: own } = found(folder, 'ErrorItemNotFound');
    return { id: own, displayName, isHidden };
  }

  private message(call: Call): Message {
    this.enter(call);
    return found(
      this.messages.find(({ id, folder }) => id === call.ids[1] && folder),
      'ErrorItemNotFound',
    );
  }

  private serveFolders(): void {
    const [graph, route] = [this.graph, { roles: READ, gives: 'mailFolder' }];
    const shown = (call: Call, isWanted: (folder: Folder) => boolean) =>
      this.folders.filter(isWanted).map(({ id }) => this.folder(call, id));
    graph.on('GET /users/{id}/mailFolders/delta', route, (call) => {
      this.enter(call);
      return graph.delta(call, (mark) => shown(call, ({ changed }) => changed > mark));
    });
    graph.on('GET /users/{id}/mailFolders', route, (call) =>
      graph.list(
        call,
        shown(call, ({ isHidden }) => !isHidden || call.options.get('includeHiddenFolders') === 'true'),
      ),
    );
    graph.on('GET /users/{id}/mailFolders/{id}', route, (call) => ({ json: this.folder(call) }));
    graph.on('POST /users/{id}/mailFolders', { ...route, roles: WRITE, takes: 'mailFolder' }, (call) => {
      const name = String(call.json.displayName);
      if (this.folders.some(({ displayName }) => displayName === name)) throw new Refusal(409, 'ErrorFolderExists');
      const { id } = this.addFolder(`made${graph.tick()}`, name, call.json.isHidden === true);
      return { status: 201, json: this.folder(call, id) };
    });
  }

  private serveMessages(): void {
    const [graph, route] = [this.graph, { roles: READ, gives: 'message' }];
    graph.on('GET /users/{id}/mailFolders/{id}/messages/delta', route, (call) => {
      const { id } = this.folder(call);
      // One that has left and come back is reported as removed, and as nothing else.
      const change = (message: Message, mark: number): Json[] => {
        if (mark && (message.left.get(id) ?? 0) > mark) return [{ id: message.id, '@removed': { reason: 'deleted' } }];
        return message.folder === id && message.changed > mark ? [shape(message)] : [];
      };
      return graph.delta(call, (mark) => this.messages.flatMap((message) => change(message, mark)));
    });
    graph.on('GET /users/{id}/messages/{id}', route, (call) => ({ json: shape(this.message(call)) }));
    graph.on('GET /users/{id}/messages/{id}/$value', { roles: READ, isUnlisted: true }, (call) => {
      const { content, name, isCorrupt } = this.message(call);
      if (isCorrupt) throw new Refusal(500, 'ErrorCorruptData');
      return { body: content, delivers: [name] };
    });
    graph.on('POST /users/{id}/messages/{id}/move', { ...route, roles: WRITE, takes: 'message/move' }, (call) => {
      const message = this.message(call);
      this.move(message.name, this.folder(call, String(call.json.destinationId)).id);
      return { status: 201, json: shape(message) };
    });
  }
}

function shape({ id, folder, received, content, isDraft = false }: Message): Json {
  const headers = [...content.toString().matchAll(/^([\w-]+): (.*)$/gm)].map(([, name, value]) => ({ name, value }));
  const marks = { isRead: false, importance: 'normal', inferenceClassification: 'focused', categories: [] };
  return {
    id,
    parentFolderId: folder,
    receivedDateTime: iso(received),
    isDraft,
    internetMessageHeaders: headers,
    ...marks,
  };
}
