// What the gateway's sections share: the corpus as SMTP traffic, and tenants that pass it on.

import { hash, randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { loadCorpus, stage } from './corpus.js';
import { atMost, figure } from './report.js';
import { onTheWire } from './smtp.js';
import { Traffic } from './traffic.js';

export const MANY_TENANTS = 200;
export const WARM_UP = 200;

export class Rig {
  tenants = 0;

  static async start({ postern, folder, options }) {
    const { ham, spam } = loadCorpus(options.corpus);
    const staged = stage([...ham, ...spam], join(folder, 'mail'));
    // The corpus has its largest messages in one run, which would turn a steady rate into a burst.
    const names = readdirSync(staged).toSorted((a, b) => hash('sha1', a).localeCompare(hash('sha1', b)));
    const messages = names.map((name) => readFileSync(join(staged, name)));
    return Object.assign(new Rig(), {
      postern,
      staged,
      messages,
      wires: messages.map(onTheWire),
      traffic: await Traffic.start(),
    });
  }

  /** Adds tenants until there are that many. Gives the last one's API token. */
  async growTo(count) {
    let token;
    for (; this.tenants < count; this.tenants += 1) {
      const name = `t${this.tenants}`;
      token = await this.postern.createTenant([`${name}.example`], { name, nextHop: this.traffic.nextHop });
    }
    return token;
  }

  /** Sends that many of the corpus's messages, each to one of the first `tenants` at random. */
  send({ smtpPort }, count, { tenants = this.tenants, rate } = {}) {
    const first = this.traffic.sent;
    const pick = (index) => ({
      wire: this.wires[(first + index) % this.wires.length],
      recipients: [`user${index % 50}@t${randomInt(tenants)}.example`],
    });
    return this.traffic.run(smtpPort, count, pick, rate);
  }
}

export const inMegabytes = (mebibytes) => (mebibytes * 2 ** 20) / 1e6;

export function memoryFigure(label, mebibytes, limit) {
  const value = inMegabytes(mebibytes);
  figure(label, `${value.toFixed(0)} MB`, { value, target: atMost(limit, ' MB') });
}
