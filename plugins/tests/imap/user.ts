// The mailbox's own user, who speaks to Dovecot directly.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

export const [DANA, PASSWORD] = ['dana@acme.example', 'a-password-of-her-own'];

/** Sends the commands in one session, and gives all that the server said. */
export async function asDana(port: number, ...commands: string[]): Promise<string> {
  const all = [`LOGIN ${DANA} ${PASSWORD}`, ...commands, 'LOGOUT'];
  const socket = connect(port, '127.0.0.1');
  socket.write(all.map((command, at) => `u${at} ${command}\r\n`).join(''));
  const said = await text(socket);
  assert.equal(said.match(/^u\d+ OK/gm)?.length, all.length, said);
  return said;
}

export function append(folder: string, content: Buffer, ageInDays: number): string {
  const [, day, month, year, time] = new Date(Date.now() - ageInDays * 86_400_000).toUTCString().split(' ');
  return `APPEND ${folder} "${day}-${month}-${year} ${time} +0000" {${content.length}+}\r\n${content.toString()}`;
}
