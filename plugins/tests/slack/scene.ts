// A portal that a file's tests share, with a fresh tenant and a fresh workspace for each.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Portal, type Row } from '../../../plugin-sdk/conformance/portal.ts';
import { Slack } from './stand-in.ts';

export const CARDS = 'Card numbers: 4111 1111 1111 1111 and 5555 5555 5555 4444.';

let portal: Portal;
before(async () => (portal = await Portal.start()));
after(() => portal.stop());

export const sharedPortal = () => portal;

export async function one(entityType: string, columns: string[], where: Row): Promise<Row> {
  const rows = await portal.rows(entityType, columns, where, 'contains');
  assert.equal(rows.length, 1, `${JSON.stringify(where)} in ${JSON.stringify(rows)}\n${await portal.log('slack')}`);
  return rows[0] ?? {};
}

const profile = async (kind: string, where: Row) =>
  portal.api('GET', `/entity/${kind}/${String((await one(kind, [], where)).entity_id)}`);

export const message = (body: string) => profile('message', { body });
export const file = (name: string) => profile('file', { name });

/** Those columns of every row, sorted. */
export async function table(entityType: string, ...columns: string[]): Promise<unknown[][]> {
  return (await portal.rows(entityType, columns)).map((row) => columns.map((column) => row[column])).sort();
}

export async function sync(): Promise<void> {
  const { health, error, streams } = await portal.sync('slack');
  assert.equal(health, 'ok', JSON.stringify([error, streams.filter((stream) => stream.error)]));
}

export async function connect(slack: Slack, form = slack.connection) {
  const status = await portal.connect('slack', form);
  await sync();
  return status;
}

export function scene(name: string, run: (slack: Slack, portal: Portal) => Promise<void>): void {
  void test(name, async (context) => {
    const slack = await Slack.start();
    context.after(() => slack.stop());
    await portal.useNewTenant();
    await run(slack, portal);
    assert.deepEqual(slack.service.faults, []);
  });
}
