// Sends mail through the gateway, and times each message from its sending to its arrival at the next hop.

import { performance } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';

import { Sender, startNextHop } from './smtp.js';

const SENDERS = 32;
const LONGEST_SILENCE_MS = 120_000;

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

export class Traffic {
  sent = 0;
  lastArrival = 0;
  /** By the envelope's sender, which is another for each message. */
  arrivals = new Map();

  static async start() {
    const traffic = new Traffic();
    traffic.nextHop = await startNextHop((sender) => {
      traffic.lastArrival = performance.now();
      traffic.arrivals.set(sender, traffic.lastArrival);
    });
    return traffic;
  }

  /** `pick(index)` gives a message's `wire` and `recipients`. Without a `rate`, it sends as fast as they are taken. */
  async run(port, count, pick, rate = Infinity) {
    const senders = await Promise.all(Array.from({ length: SENDERS }, () => Sender.open(port)));
    const [indexes, departures, started] = [Array(count).keys(), new Map(), performance.now()];
    this.arrivals.clear();
    const sendEach = async (sender) => {
      for (const index of indexes) {
        const [{ wire, recipients }, from] = [pick(index), `bounce-${(this.sent += 1)}@sender.example`];
        // A sender that is held up counts against the gateway, or a stall would hide from the percentiles.
        const due = rate === Infinity ? performance.now() : started + (1000 * index) / rate;
        if (due > performance.now()) await setTimeout(due - performance.now());
        departures.set(from, due);
        await sender.send(from, recipients, wire);
      }
      sender.socket.end('QUIT\r\n');
    };
    await Promise.all(senders.map(sendEach));
    while (this.arrivals.size < count) {
      const silence = performance.now() - Math.max(started, this.lastArrival);
      if (silence > LONGEST_SILENCE_MS) throw new Error(`${this.arrivals.size} of ${count} messages were passed on`);
      await setTimeout(20);
    }
    const seconds = (this.lastArrival - started) / 1000;
    const delays = [...departures].map(([from, at]) => this.arrivals.get(from) - at);
    return { seconds, rate: count / seconds, delays };
  }
}
