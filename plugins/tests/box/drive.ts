// A drive's stand-in and a tenant of its own, on a portal that the tests of one file share.
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { eventually, Portal, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import type { StandIn } from '../../../plugin-sdk/conformance/stand-in.ts';

export const NOTES = Buffer.from('Notes from the meeting.');

export class Drive {
  readonly app: string;
  readonly portal: Portal;
  private readonly standIn: StandIn;

  constructor(app: string, portal: Portal, standIn: StandIn) {
    this.app = app;
    this.portal = portal;
    this.standIn = standIn;
  }

  connect(values: Row = {}, credential = this.standIn.connection.credential) {
    const all = { ...this.standIn.connection.values, ...values };
    return this.portal.connect(this.app, { credential, values: all, backfill_days: 30 });
  }

  sync() {
    return this.portal.sync(this.app);
  }

  async follow(): Promise<void> {
    await this.connect();
    await this.sync();
  }

  async names(): Promise<unknown[]> {
    return (await this.portal.rows('file', ['name'])).map(({ name }) => name).sort();
  }

  async file(name: string): Promise<Row> {
    const rows = await this.portal.rows('file', [], { name });
    assert.equal(rows.length, 1, `${name}\n${await this.portal.log(this.app)}`);
    return this.portal.api('GET', `/entity/file/${String(rows[0]?.entity_id)}`);
  }

  async act(name: string, action: string) {
    return this.portal.act((await this.file(name)).entityId, action);
  }

  /** For an action whose first answer is lost. */
  async actAgain(file: unknown, action: string) {
    await assert.rejects(this.portal.act(file, action), /502/);
    return this.portal.act(file, action);
  }

  /** The rows of a query as sorted lists of values. */
  async table(type: string, columns: string[], where: Row = {}): Promise<unknown[][]> {
    return (await this.portal.rows(type, columns, where)).map((row) => columns.map((column) => row[column])).sort();
  }

  async listed(route: string): Promise<Row[]> {
    return (await this.portal.api<{ rows: Row[] }>('GET', route)).rows;
  }

  async fileEvents(name: string): Promise<Row[]> {
    return this.listed(`/sql_queries/common/file_events?file_id=${String((await this.file(name)).entityId)}`);
  }

  async person(type: 'user' | 'group', where: Row) {
    const [row] = await this.portal.rows(type, [], where);
    type Profile = { aliases: string[]; member_count: number; accounts: Row[] };
    return this.portal.api<Profile>('GET', `/entity/${type}/${String(row?.entity_id)}`);
  }

  /** Gives the names of the files that the portal finds behind them. */
  async mailLinks(links: string[]): Promise<unknown[]> {
    const head = ['From: dana@acme.example', 'To: sam@acme.example', 'Subject: Have a look', ''];
    const { server, tenant } = this.portal;
    const file = path.join(server.data, 'links.eml');
    await writeFile(file, [...head, ...links, ''].join('\r\n'));
    await server.run('import', file, '--tenant', tenant, '--offline');
    await this.sync();
    const [email] = await this.portal.rows('email', []);
    return (await this.listed(`/emails/${String(email?.entity_id)}/linked_files`)).map(({ title }) => title).sort();
  }

  async alert(): Promise<string> {
    await this.portal.startSync(this.app);
    return eventually(async () => {
      const [event] = await this.portal.rows('event', ['summary'], { event_type: 'connection' });
      return String(event?.summary ?? assert.fail('no alert'));
    });
  }
}

/** Gives a function that declares one test. Stand-ins outlive the portal, whose earlier tenants go on polling them. */
export function driveTests<Service extends StandIn>(app: string, start: () => Promise<Service>) {
  const started: Service[] = [];
  let portal: Portal;
  before(async () => (portal = await Portal.start()));
  after(async () => {
    await portal.stop();
    for (const standIn of started) await standIn.stop();
  });
  return (name: string, run: (service: Service, drive: Drive) => Promise<void>) =>
    void test(name, async () => {
      const standIn = await start();
      started.push(standIn);
      await portal.useNewTenant();
      await run(standIn, new Drive(app, portal, standIn));
      assert.deepEqual(standIn.service.faults, []);
    });
}
