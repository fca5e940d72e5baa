// What every connector must do, checked through a real portal against a stand-in for its service.
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { eventually, Portal, type Row } from './portal.ts';
import type { StandIn } from './stand-in.ts';

export interface Subject {
  app: string;
  start: () => Promise<StandIn>;
  /** The plugin's folder, unless it is built in. */
  folder?: string;
}

const CARDS = 'Card numbers: 4111 1111 1111 1111, 5555 5555 5555 4444 and 3782 822463 10005.';
const OUTSIDER = 'robin@partner.example';
const OLD_DAYS = 400;

class Trial {
  readonly app: string;
  readonly portal: Portal;
  readonly standIn: StandIn;

  constructor(app: string, portal: Portal, standIn: StandIn) {
    this.app = app;
    this.portal = portal;
    this.standIn = standIn;
  }

  content(name: string, text: string): Buffer {
    if (this.standIn.kind !== 'email') return Buffer.from(`${name} ${text}`);
    const headers = [`From: Robin Ash <${OUTSIDER}>`, 'To: dana@acme.example', `Subject: ${name}`];
    const identity = [`Message-ID: <${name}@partner.example>`, 'Date: Mon, 5 Jan 2026 09:00:00 +0000'];
    return Buffer.from([...headers, ...identity, '', text, ''].join('\r\n'));
  }

  async add(names: string[], text = 'Notes from the meeting.', ageInDays = 0): Promise<void> {
    for (const name of names) await this.standIn.add(name, this.content(name, text), ageInDays);
  }

  async sync(): Promise<void> {
    const { health, error, streams } = await this.portal.sync(this.app);
    assert.deepEqual(this.standIn.service.faults, []);
    assert.equal(health, 'ok', JSON.stringify([error, streams.filter((stream) => stream.error)]));
  }

  find(name: string): Promise<Row[]> {
    const { kind } = this.standIn;
    const field = { email: 'subject', file: 'name', message: 'body' }[kind];
    return this.portal.rows(kind, ['verdict'], { [field]: name }, 'contains');
  }

  async one(name: string): Promise<Row> {
    const [row, ...more] = await this.find(name);
    assert.ok(row, `${name} is missing:\n${await this.portal.log(this.app)}`);
    assert.deepEqual(more, [], `${name} is there twice`);
    return row;
  }

  async expectOnce(names: string[]): Promise<void> {
    for (const name of names) assert.equal((await this.one(name)).verdict, 'clean', name);
  }

  /** The profile, or for an email its one copy. */
  async details(name: string): Promise<Row> {
    const [{ kind }, id] = [this.standIn, String((await this.one(name)).entity_id)];
    if (kind !== 'email') return this.portal.api('GET', `/entity/${kind}/${id}`);
    const { copies } = await this.portal.api<{ copies: Row[] }>('GET', `/entity/mta_email/${id}`);
    assert.equal(copies.length, 1);
    return { ...copies[0], email_id: id };
  }

  async restore(name: string): Promise<void> {
    const { email_id, copy_id, entityId } = await this.details(name);
    if (this.standIn.kind !== 'email') return void (await this.portal.act(entityId, 'restore'));
    await this.portal.api('PUT', `/emails/${String(email_id)}/copies/${String(copy_id)}`, { is_quarantine: false });
  }
}

const named = (stem: string, count: number): string[] => Array.from({ length: count }, (_, at) => `${stem}-${at}.txt`);

/** Each step builds on those before it. */
const STEPS: Record<string, (trial: Trial, context: TestContext) => Promise<void>> = {
  async 'first sync reads the chosen period, page by page'(trial) {
    await trial.add(['ancient.txt'], CARDS, OLD_DAYS);
    await trial.add(named('first', 7), undefined, 2);
    await trial.portal.connect(trial.app, { ...trial.standIn.connection, backfill_days: 30 });
    await trial.sync();
    await trial.expectOnce(named('first', 7));
    assert.deepEqual(await trial.find('ancient.txt'), []);
    assert.equal((await trial.portal.rows('user', [], { email: 'dana@acme.example' })).length, 1);
  },

  async 'new items and changes follow'(trial) {
    const before = await trial.details('first-1.txt');
    await trial.add(named('later', 4));
    await trial.standIn.change('first-1.txt', trial.content('first-1.txt', CARDS));
    await trial.sync();
    await trial.expectOnce(named('later', 4));
    const after = await trial.details('first-1.txt');
    if (trial.standIn.kind === 'email') assert.notEqual(after.folder_name, before.folder_name);
    else assert.deepEqual([after.entityId, after.entity_security_result], [before.entityId, 'dlp']);
  },

  async 'a deletion is noticed'(trial) {
    await trial.standIn.remove('first-2.txt');
    await trial.sync();
    const isGone = ({ isDeleted, state }: Row) => isDeleted === true || state === 'gone';
    assert.ok(isGone(await trial.details('first-2.txt')));
    assert.ok(!isGone(await trial.details('first-3.txt')));
  },

  async 'a crash in mid-page loses and repeats nothing'(trial) {
    const stalled = trial.standIn.service.stallOn('crash-4.txt');
    await trial.add(named('crash', 7));
    await trial.portal.startSync(trial.app);
    await stalled;
    // A scan that is cut short would only make the test wait for its lease.
    await eventually(async () => assert.ok(await trial.portal.isIdle()));
    await trial.portal.server.kill();
    await trial.portal.server.serve();
    await trial.sync();
    await trial.expectOnce(named('crash', 7));
  },

  async 'throttling only delays'(trial) {
    await trial.add(named('slow', 2));
    trial.standIn.throttle();
    await trial.sync();
    await trial.expectOnce(named('slow', 2));
    assert.ok(trial.standIn.service.exchanges.some(({ reply }) => reply.throttles));
  },

  async 'an expired token is renewed'(trial) {
    await trial.add(['renewed.txt']);
    trial.standIn.expireTokens();
    await trial.sync();
    await trial.expectOnce(['renewed.txt']);
  },

  async 'a dead cursor brings a resync'(trial) {
    await trial.add(['missed.txt']);
    await trial.standIn.remove('first-4.txt');
    await trial.standIn.expireCursors();
    await trial.sync();
    await trial.expectOnce(['missed.txt', 'first-0.txt', ...named('later', 4)]);
    if (trial.standIn.kind === 'file') assert.equal((await trial.details('first-4.txt')).isDeleted, true);
  },

  async 'an old file that gains a public link is found, and the link is removed'(trial, context) {
    const { portal, standIn } = trial;
    if (!standIn.share) return context.skip('it has no files');
    standIn.share('ancient.txt', 'public');
    standIn.share('ancient.txt', OUTSIDER);
    await trial.sync();
    const { entityId, exposure, entity_security_result } = await trial.details('ancient.txt');
    assert.deepEqual([exposure, entity_security_result], ['public', 'dlp']);
    await portal.act(entityId, 'remove_public_link');
    assert.deepEqual((await standIn.look('ancient.txt')).sharedWith, [OUTSIDER]);
    assert.equal((await trial.details('ancient.txt')).exposure, 'external');
    await portal.act(entityId, 'remove_outsiders');
    assert.deepEqual((await standIn.look('ancient.txt')).sharedWith, []);
  },

  async 'a policy quarantines'(trial) {
    const action = trial.standIn.kind === 'message' ? 'tombstone' : 'quarantine';
    const rules = [{ name: 'Leaks', conditions: [{ type: 'verdict', any_of: ['dlp'] }], actions: [{ type: action }] }];
    const policy = { app_id: trial.app, name: 'Everyone', mode: 'protect', rules, not_scanned: 'deliver' };
    await trial.portal.api('POST', '/protection/policies', policy);
    await trial.add(['leak.txt'], CARDS);
    await trial.sync();
    assert.equal((await trial.standIn.look('leak.txt')).isInPlace, false);
    // The connector now meets its own action in the feed.
    await trial.sync();
    const { is_quarantine, hold } = await trial.details('leak.txt');
    assert.ok(is_quarantine === true || hold === action);
  },

  async 'a restore gives it back'(trial) {
    await trial.restore('leak.txt');
    const { isInPlace, content } = await trial.standIn.look('leak.txt');
    assert.ok(isInPlace && content?.includes(trial.content('leak.txt', CARDS)), String(content));
  },

  async 'it is not caught a second time'(trial) {
    await trial.sync();
    await trial.standIn.expireCursors();
    await trial.sync();
    const { is_quarantine, hold } = await trial.details('leak.txt');
    assert.ok(!is_quarantine && !hold);
    assert.equal((await trial.standIn.look('leak.txt')).isInPlace, true);
  },

  async 'a vaulted file is closed to others until it is restored'(trial, context) {
    if (!(await trial.portal.connection(trial.app)).actions.includes('vault')) return context.skip('it has no vault');
    trial.standIn.share?.('first-5.txt', OUTSIDER);
    const { entityId } = await trial.details('first-5.txt');
    const look = async () => {
      const { isInPlace, sharedWith } = await trial.standIn.look('first-5.txt');
      return [isInPlace, sharedWith];
    };
    await trial.portal.act(entityId, 'vault');
    await trial.sync();
    assert.deepEqual([await look(), (await trial.details('first-5.txt')).isVault], [[false, []], true]);
    await trial.portal.act(entityId, 'restore');
    assert.deepEqual(await look(), [true, [OUTSIDER]]);
  },
};

/** Declares the tests, for `node --test`. */
export function conformance({ app, start, folder }: Subject): void {
  void test(`${app} conforms`, async (suite) => {
    const standIn = await start();
    suite.after(() => standIn.stop());
    const portal = await Portal.start();
    suite.after(() => portal.stop());
    if (folder) await portal.install(folder);
    const trial = new Trial(app, portal, standIn);
    for (const [name, step] of Object.entries(STEPS)) {
      let hasPassed = false;
      await suite.test(name, async (context) => {
        await step(trial, context);
        assert.deepEqual(standIn.service.faults, []);
        hasPassed = true;
      });
      if (!hasPassed) return;
    }
  });
}
