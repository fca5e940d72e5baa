// One portal for a file's tests, each of which has a tenant and a stand-in of its own.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Portal, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import type { Service } from '../../../plugin-sdk/conformance/service.ts';

export const OUTSIDER = 'robin@partner.example';
const SENT_AT = new Date(Date.now() - 3_600_000).toUTCString();

export function email(
  subject: string,
  text = 'Notes from the meeting.',
  messageId = `<${subject}@partner.example>`,
): Buffer {
  const headers = [`From: ${OUTSIDER}`, 'To: dana@acme.example', `Subject: ${subject}`, `Message-ID: ${messageId}`];
  return Buffer.from([...headers, `Date: ${SENT_AT}`, '', text, ''].join('\r\n'));
}

export function only<T>(list: T[]): T {
  assert.equal(list.length, 1, JSON.stringify(list));
  return list[0] as T;
}

/** Each row's values of those columns, in order. */
export async function table(portal: Portal, type: string, columns: string[], where: Row = {}): Promise<unknown[][]> {
  return (await portal.rows(type, columns, where)).map((row) => columns.map((column) => row[column])).sort();
}

export async function particulars(portal: Portal, app: string, entity: unknown): Promise<Row> {
  return (
    (await portal.api<{ apps: Record<string, Row> }>('GET', `/entities/${String(entity)}/particulars`)).apps[app] ?? {}
  );
}

/** The only copy of an email, with a way to quarantine and restore it. */
export async function copyOf(portal: Portal, subject: string) {
  const id = String(only(await portal.rows('email', [], { subject })).entity_id);
  const copy = only((await portal.api<{ copies: Row[] }>('GET', `/entity/mta_email/${id}`)).copies);
  const hold = (is_quarantine: boolean) =>
    portal.api('PUT', `/emails/${id}/copies/${String(copy.copy_id)}`, { is_quarantine });
  return { id, copy, hold };
}

export function trials<T extends { service: Service; stop(): Promise<void> }>(start: () => Promise<T>) {
  let portal: Portal;
  before(async () => (portal = await Portal.start()));
  after(() => portal.stop());
  return (name: string, run: (portal: Portal, standIn: T) => Promise<void>, skip: string | false = false) =>
    void test(name, { skip }, async (context) => {
      const standIn = await start();
      context.after(() => standIn.stop());
      await portal.useNewTenant();
      await run(portal, standIn).finally(() => assert.deepEqual(standIn.service.faults, []));
    });
}
