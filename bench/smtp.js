// Both ends of the gateway: a sender and a next hop that do as little as they can, since they share its cores.

import { Buffer } from 'node:buffer';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';

const END = '\r\n.\r\n';

/** As it follows DATA. */
export function onTheWire(message) {
  const text = message.toString('latin1').replace(/\r\n|\r|\n/g, '\r\n');
  return Buffer.from(text.replace(/^\./gm, '..').replace(/\r\n$/, '') + END, 'latin1');
}

export class Sender {
  static async open(port) {
    const sender = new Sender(connect({ port, host: '127.0.0.1', noDelay: true }));
    await sender.expect('220');
    sender.socket.write('EHLO sender.example\r\n');
    await sender.expect('250');
    return sender;
  }

  constructor(socket) {
    this.socket = socket;
    this.lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  }

  async expect(code) {
    const { value: line = 'nothing' } = await this.lines.next();
    if (!line.startsWith(code)) throw new Error(`the gateway said ${line}`);
    if (line[3] === '-') await this.expect(code);
  }

  /** Returns at the gateway's 250. */
  async send(from, recipients, wire) {
    this.socket.write(`MAIL FROM:<${from}>\r\n${recipients.map((to) => `RCPT TO:<${to}>\r\n`).join('')}DATA\r\n`);
    for (let replies = 0; replies <= recipients.length; replies += 1) await this.expect('250');
    await this.expect('354');
    this.socket.write(wire);
    await this.expect('250');
  }
}

/** Tells `onMessage` the envelope's sender of each message that it takes. */
export async function startNextHop(onMessage) {
  const server = createServer({ noDelay: true }, (socket) => {
    let [unread, sender, isInData] = ['', '', false];
    socket.setEncoding('latin1').on('error', () => socket.destroy());
    socket.write('220 next-hop.example\r\n');
    socket.on('data', (chunk) => {
      let replies = '';
      unread += chunk;
      for (let end; (end = unread.indexOf(isInData ? END : '\r\n')) >= 0;) {
        const command = isInData ? '.' : unread.slice(0, end);
        unread = unread.slice(end + (isInData ? END.length : 2));
        if (isInData) onMessage(sender);
        sender = /^MAIL FROM:<(.*?)>/.exec(command)?.[1] ?? sender;
        isInData = command === 'DATA';
        if (command.startsWith('EHLO')) replies += '250-next-hop.example\r\n250-PIPELINING\r\n250 8BITMIME\r\n';
        else replies += isInData ? '354 Go on\r\n' : '250 OK\r\n';
      }
      if (isInData) unread = unread.slice(-END.length);
      if (replies) socket.write(replies);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}
