import { Buffer } from 'node:buffer';

import { noise, VOCABULARY } from '../mailstore.js';
import { atMost, figure, print } from '../report.js';
import { onTheWire } from '../smtp.js';
import { withServer } from '../server.js';
import { Traffic } from '../traffic.js';

/** "About ten times", with room for the machine's noise. */
const TARGET = atMost(12, ' times');
const EXCEPTIONS = '/api/v1/tools/avanan_url/exceptions/import?exception_type=block-domain&list=block-list';
const LINKS = Array.from({ length: 10 }, (_, number) => `https://site${number}.example/page`).join('\n');

export async function scaling({ postern }) {
  print('The time for each message through the gateway, when one thing grows tenfold');
  const traffic = await Traffic.start();
  const token = await postern.createTenant(['bench.example'], { nextHop: traffic.nextHop });
  await withServer(postern, token, async ({ smtpPort, request }) => {
    const cost = async (count, message, recipientCount = 1) => {
      const recipients = Array.from({ length: recipientCount }, (_, number) => `user${number}@bench.example`);
      const wire = onTheWire(Buffer.from(message));
      // Another header on each, or its bytes would be stored only once.
      const pick = () => ({ wire: Buffer.concat([Buffer.from(`X-Number: ${traffic.sent}\r\n`), wire]), recipients });
      return 1000 / (await traffic.run(smtpPort, count, pick)).rate;
    };
    await cost(200, withAttachment(1000));
    await tenfold('Text of', [20, 200, 2000], 'kB', (kB) => cost(40_000 / kB, letter(words(kB * 1000))));
    await tenfold('Attachment of', [100, 1000, 10_000], 'kB', (kB) => cost(100_000 / kB, withAttachment(kB * 1000)));
    await tenfold('To', [10, 100, 1000], 'recipients', (count) => cost(20_000 / count, letter(words(2000)), count));
    await tenfold('With', [200, 2000, 20_000], 'exceptions', async (count) => {
      await request(
        'POST',
        EXCEPTIONS,
        Buffer.from(Array.from({ length: count }, (_, n) => `bad${n}.example`).join('\n')),
      );
      return cost(1000, letter(`${words(2000)}\n${LINKS}`));
    });
  });
}

async function tenfold(label, steps, unit, measure) {
  let before;
  for (const step of steps) {
    const cost = await measure(step);
    const growth = before ? `, ${(cost / before).toFixed(1)} times` : '';
    figure(
      `${label} ${step} ${unit}`,
      `${cost.toFixed(1)} ms${growth}`,
      before && { value: cost / before, target: TARGET },
    );
    before = cost;
  }
}

function words(bytes) {
  let text = '';
  for (let number = 1; text.length < bytes; number += 1) {
    text += VOCABULARY[Math.floor(noise(number, 1) * VOCABULARY.length)] + (number % 8 === 0 ? '.\n' : ' ');
  }
  return text;
}

const letter = (body, type = 'text/plain') =>
  `From: Robin Ash <robin@sender.example>\nTo: user0@bench.example\nSubject: Notes\nContent-Type: ${type}\n\n${body}\n`;

function withAttachment(bytes) {
  const content = Buffer.from(words(bytes)).toString('base64').replace(/.{76}/g, '$&\n');
  const head = 'Content-Disposition: attachment; filename=notes.txt\nContent-Transfer-Encoding: base64';
  return letter(`--b\n\nSee the notes.\n--b\n${head}\n\n${content}\n--b--`, 'multipart/mixed; boundary=b');
}
