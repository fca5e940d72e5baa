// A real Dovecot that checks OAuth tokens with an issuer of the test's own.
import { formOf, Service, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import type { ConnectionForm, Look, StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';
import { startScript, type ScriptedServer } from '../../../web-shell/e2e/support/script.ts';
import { Proxy } from './proxy.ts';
import { append, asDana, DANA, PASSWORD } from './user.ts';

/** Not INBOX, which cannot be replaced to give it a new UIDVALIDITY. */
export const [HOME, ARCHIVE] = ['Work', 'Archive'];
const NOBODY = 65534;
/** IMAP has no answer that means "expired", so the host goes by the lifetime. It renews one this short at each use. */
const TOKEN_SECONDS = 30;

function issuer(tokens: Set<string>) {
  const [code, refresh_token] = [crypto.randomUUID(), crypto.randomUUID()];
  return (request: Request): Reply => {
    const { pathname, searchParams } = request.url;
    if (pathname === '/authorize') {
      const query = new URLSearchParams({ code, state: searchParams.get('state') ?? '' });
      return { status: 302, headers: { location: `${searchParams.get('redirect_uri')}?${query.toString()}` } };
    }
    if (pathname === '/introspect') {
      return { json: { active: tokens.has(request.headers.authorization?.split(' ')[1] ?? ''), email: DANA } };
    }
    const [form, access_token] = [formOf(request), crypto.randomUUID()];
    if (form.get('code') !== code && form.get('refresh_token') !== refresh_token) throw new Error('a wrong grant');
    tokens.add(access_token);
    return { json: { access_token, refresh_token, expires_in: TOKEN_SECONDS } };
  };
}

export interface Mailbox extends StandIn {
  run(...commands: string[]): Promise<string>;
  throttle(seconds?: number): void;
}

export async function startMailbox(): Promise<Mailbox> {
  const [service, tokens] = [new Service(), new Set<string>()];
  const origin = await service.listen(issuer(tokens));
  const settings = { MAILBOXES: DANA, PASSWORD, MASTER_PASSWORD: 'unused', TLS_PORT: '0' };
  const dovecot: ScriptedServer & { ports: { PLAIN_PORT: number } } = await startScript(
    'dovecot',
    process.getuid?.() === 0 ? NOBODY : undefined,
    ['PLAIN_PORT'],
    { ...settings, INTROSPECTION_URL: `${origin}/introspect` },
  );
  const run = (...commands: string[]) => asDana(dovecot.ports.PLAIN_PORT, ...commands);
  await run(`CREATE ${HOME}`, `CREATE ${ARCHIVE}`);

  const proxy = new Proxy(service, dovecot.ports.PLAIN_PORT);
  const server = { host: '127.0.0.1', port: await proxy.listen(), security: 'none', folders: [HOME, ARCHIVE] };
  const client = { client_id: 'postern', authorize_url: `${origin}/authorize`, token_url: `${origin}/token` };
  const connection: ConnectionForm = {
    credential: 'oauth',
    values: { ...server, ...client, user: DANA, scope: 'mail' },
  };
  /** Afterwards `$` stands for that message. */
  const pick = (name: string) => [`SELECT ${HOME}`, `SEARCH RETURN (SAVE) SUBJECT "${name}"`];

  return {
    ...{ kind: 'email', connection, service, run },
    add: async (_name, content, ageInDays = 0) => void (await run(append(HOME, content, ageInDays))),
    change: async (name) => void (await run(...pick(name), `MOVE $ ${ARCHIVE}`)),
    remove: async (name) => void (await run(...pick(name), 'STORE $ +FLAGS (\\Deleted)', 'EXPUNGE')),
    throttle: (seconds = 1) => void (proxy.throttleSeconds = seconds),
    async expireCursors() {
      await run('CREATE New', `EXAMINE ${HOME}`, 'COPY 1:* New');
      await run(`DELETE ${HOME}`, `RENAME New ${HOME}`);
    },
    expireTokens: () => tokens.clear(),
    async look(name): Promise<Look> {
      const said = await run(...pick(name), 'FETCH $ BODY.PEEK[]');
      const [, size, rest] = /BODY\[\] \{(\d+)\}\r\n(.*)/s.exec(said) ?? [];
      return rest ? { isInPlace: true, content: Buffer.from(rest).subarray(0, Number(size)) } : { isInPlace: false };
    },
    async stop() {
      proxy.stop();
      await Promise.all([dovecot.stop(), service.stop()]);
    },
  };
}
