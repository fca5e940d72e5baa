import { createSocket } from 'node:dgram';
import { once } from 'node:events';

/** On loopback. It says at once that no name exists, so that a look-up costs no time-out, and counts the questions. */
export async function startNameServer() {
  const socket = createSocket('udp4').unref();
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const server = { address: `127.0.0.1:${socket.address().port}`, questions: 0 };
  socket.on('message', (question, { port, address }) => {
    server.questions += 1;
    // The same packet, flagged as a recursive answer of NXDOMAIN.
    question.set([0x81, 0x83], 2);
    socket.send(question, port, address);
  });
  return server;
}
