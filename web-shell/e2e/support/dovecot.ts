import { existsSync } from 'node:fs';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { startScript, type ScriptedServer } from './script';

export const MAILBOX = 'dana@mailbox.example';
export const MAILBOX_PASSWORD = 'Tr0ub4dor-app-password';

export const hasDovecot = existsSync('/usr/lib/dovecot/imap');
if (!hasDovecot && process.env.CI === 'true') throw new Error('dovecot-imapd is not installed');

const NOBODY = 65534;

/** A real Dovecot with one mailbox, on loopback and in a temporary folder. */
export class Dovecot {
  private delivered = 0;

  private constructor(
    readonly tlsPort: number,
    readonly lmtpPort: number,
    private readonly server: ScriptedServer,
  ) {}

  static async start() {
    const server = await startScript(
      'dovecot',
      process.getuid?.() === 0 ? NOBODY : undefined,
      ['TLS_PORT', 'LMTP_PORT'],
      {
        PLAIN_PORT: '0',
        MAILBOXES: MAILBOX,
        PASSWORD: MAILBOX_PASSWORD,
        MASTER_PASSWORD: 'unused',
      },
    );
    return new Dovecot(server.ports.TLS_PORT, server.ports.LMTP_PORT, server);
  }

  /** The certificate of the authority that signed the server's, in PEM. */
  authority() {
    return readFile(path.join(this.server.folder, 'authority.pem'), 'utf8');
  }

  async deliver(message: string) {
    const name = String(++this.delivered);
    const inbox = path.join(this.server.folder, 'mail', MAILBOX);
    await writeFile(path.join(inbox, 'tmp', name), message);
    await rename(path.join(inbox, 'tmp', name), path.join(inbox, 'new', name));
  }

  async changePassword(password: string) {
    const users = path.join(this.server.folder, 'users');
    await writeFile(users, (await readFile(users, 'utf8')).replace(MAILBOX_PASSWORD, password));
  }

  private async files() {
    const folders = ['new', 'cur'].map((part) => path.join(this.server.folder, 'mail', MAILBOX, part));
    const listed = folders.map(async (folder) => (await readdir(folder)).map((name) => path.join(folder, name)));
    return (await Promise.all(listed)).flat();
  }

  async countMessages() {
    return (await this.files()).length;
  }

  /** The inbox, with the line endings that mail has on the wire. */
  async messages() {
    const stored = await Promise.all((await this.files()).map((file) => readFile(file, 'utf8')));
    return stored.map((text) => text.replace(/\r?\n/g, '\r\n'));
  }

  stop() {
    return this.server.stop();
  }
}
