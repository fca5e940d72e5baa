// One portal for a file of tests, each of which has a tenant and a stand-in of its own.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Portal, type ConnectionStatus, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import type { Microsoft } from './stand-in.ts';

let portal: Portal;
before(async () => (portal = await Portal.start()));
after(() => portal.stop());

export class Bench<S extends Microsoft> {
  readonly portal = portal;
  readonly app: string;
  readonly microsoft: S;

  constructor(app: string, microsoft: S) {
    this.app = app;
    this.microsoft = microsoft;
  }

  connect(values: Row = {}, credential = 'secret'): Promise<ConnectionStatus> {
    const all = { ...this.microsoft.connection.values, ...values };
    return portal.connect(this.app, { credential, values: all, backfill_days: 30 });
  }

  withdraw(...roles: string[]): void {
    this.microsoft.login.roles = this.microsoft.login.roles.filter((role) => !roles.includes(role));
  }

  async sync(): Promise<void> {
    const { health, error, streams } = await portal.sync(this.app);
    assert.equal(health, 'ok', JSON.stringify([error, streams.filter((stream) => stream.error)]));
  }

  /** The columns' values of every row, sorted. */
  async table(type: string, columns: string[], where: Row = {}): Promise<unknown[][]> {
    return (await portal.rows(type, columns, where)).map((row) => columns.map((column) => row[column])).sort();
  }

  async idOf(type: string, where: Row): Promise<string> {
    const rows = await portal.rows(type, [], where);
    assert.equal(rows.length, 1, `${JSON.stringify(where)}\n${await portal.log(this.app)}`);
    return String(rows[0]?.entity_id);
  }

  async particulars(id: string): Promise<string> {
    return JSON.stringify(await portal.api('GET', `/entities/${id}/particulars`));
  }
}

/** Gives a `test` for that app. */
export function testsOf<S extends Microsoft>(app: string, create: () => S) {
  return (name: string, body: (bench: Bench<S>, microsoft: S) => Promise<void>): void =>
    void test(`${app}: ${name}`, async (context) => {
      const microsoft = await create().start();
      context.after(() => microsoft.stop());
      await portal.useNewTenant();
      try {
        await body(new Bench(app, microsoft), microsoft);
      } finally {
        assert.deepEqual(microsoft.service.faults, []);
      }
    });
}

export function email(subject: string, text = 'Notes from the meeting.', headers: string[] = []): Buffer {
  const usual = ['From: robin@partner.example', 'To: dana@acme.example', `Subject: ${subject}`];
  return Buffer.from([...headers, ...usual, `Message-ID: <${subject}@partner.example>`, '', text, ''].join('\r\n'));
}
