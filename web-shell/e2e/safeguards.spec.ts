import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { createAccount, expect, test as base } from './support/fixtures';
import { Portal } from './support/portal';
import { openScreen, press, submit } from './support/publisher';
import { sendMail } from './support/smtp';
import { startSmtpSink, type Received } from './support/smtp-sink';

const [ROBIN, DANA] = ['robin@partner.example', 'dana@acme.example'];
/** A headless browser would count as a link scanner. */
const PERSON = 'Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0';

const ZIP_FILE = new URL('../../plugins/engines/unpack/tests/cases/files/aes.zip', import.meta.url);
const ZIP = readFileSync(ZIP_FILE, 'base64').replace(/.{76}(?=.)/g, '$&\r\n');
const ZIP_PASSWORD = 'Tea4two';
const WITH_ZIP = [
  'Content-Type: multipart/mixed; boundary=part',
  '',
  '--part',
  'Content-Type: text/plain',
  '',
  'Here they are.',
  '--part',
  'Content-Type: application/zip',
  'Content-Disposition: attachment; filename="papers.zip"',
  'Content-Transfer-Encoding: base64',
  '',
  ZIP,
  '--part--',
];

interface Gateway {
  /** Sends Dana a mail with these further lines, and gives what the next hop gets. */
  pass: (subject: string, lines: string[]) => Promise<Received>;
  /** Waits for the mail of that subject that still has the zip. */
  original: (subject: string) => Promise<Received>;
  /** The link to the portal in a delivered mail. */
  linkIn: (mail: Received) => string;
  /** Dana's browser, which is not signed in. */
  reader: Page;
}

const test = base.extend<{ gateway: Gateway }>({
  gateway: async ({ page, browser }, use) => {
    const [nextHop, portal] = await Promise.all([startSmtpSink(), Portal.start('--smtp', '127.0.0.1:0')]);
    const reader = await browser.newPage({ userAgent: PERSON });
    try {
      const flags = ['--domain', 'acme.example', '--admin', 'admin@acme.example'];
      const created = await portal.run('tenant', 'create', 'acme', ...flags, '--next-hop', `127.0.0.1:${nextHop.port}`);
      await createAccount(page, portal.setupLink(created));
      const port = Number(/Accepting mail on [\d.]+:(\d+)/.exec(portal.output)?.[1]);
      await use({
        reader,
        async pass(subject, lines) {
          const head = [`From: ${ROBIN}`, `To: ${DANA}`, `Subject: ${subject}`, 'MIME-Version: 1.0'];
          await sendMail(port, ROBIN, [DANA], [...head, ...lines, ''].join('\r\n'));
          return nextHop.waitFor((mail) => mail.subject === subject);
        },
        original: (subject) => nextHop.waitFor((mail) => mail.subject === subject && mail.raw.includes(ZIP)),
        linkIn({ links }) {
          expect(links.map((link) => new URL(link).origin)).toEqual([portal.url]);
          return links.join();
        },
      });
    } finally {
      await Promise.all([page.close(), reader.close()]);
      await portal.stop();
      nextHop.stop();
    }
  },
});

async function openEmail(page: Page, subject: string) {
  await openScreen(page, 'Emails');
  await page.getByRole('link', { name: subject }).click();
}

async function saveChanges(page: Page) {
  await press(page, 'Save changes');
  await expect(page.getByText('Saved.')).toBeVisible();
}

test('safeguards reach from the policy editor to the recipient, and back to the profile', async ({ page, gateway }) => {
  const { reader } = gateway;
  const safeguards = page.getByRole('region', { name: 'Safeguards' });

  await test.step('an admin turns them on', async () => {
    await openScreen(page, 'Organisation');
    await page.getByLabel('Reply-To elsewhere').fill('Mind where your reply goes.');
    await saveChanges(page);
    await openScreen(page, 'Policies');
    await page.getByRole('link', { name: 'Add policy' }).click();
    for (const name of ['Rewrite links', 'Clean attachments', 'Ask for passwords']) await page.getByLabel(name).check();
    await press(page, 'Reply-To elsewhere');
    await expect(safeguards).toContainText('No public URL is set');
    await expect(safeguards).toContainText('only monitors');
    await press(page, 'Save');
    await page.getByRole('link', { name: 'Everyone' }).click();
    await page.getByLabel('Mode').selectOption('protect');
    await press(page, 'Review and protect');
    await submit(page, 'Save and protect');
    await expect(page.getByRole('row', { name: 'Everyone' })).toContainText('links, attachments, passwords, banners');
  });

  await test.step('the recipient gives a wrong and then the right password', async () => {
    const held = await gateway.pass('Papers', WITH_ZIP);
    expect(held.raw).not.toContain(ZIP);
    await reader.goto(gateway.linkIn(held));
    await reader.getByLabel('Password of papers.zip').fill('coffee');
    await press(reader, 'Check and deliver');
    await expect(reader.getByRole('alert')).toContainText('wrong');
    await reader.getByLabel('Password of papers.zip').fill(ZIP_PASSWORD);
    await press(reader, 'Check and deliver');
    await expect(reader.getByRole('heading')).toHaveText('The attachments are on their way');
    expect((await gateway.original('Papers')).to).toEqual([DANA]);

    await openEmail(page, 'Papers');
    await expect(safeguards).toContainText('Released 2 attempts');
    await page.getByRole('link', { name: 'Timeline' }).click();
    await expect(page.getByText(`Wrong password given by ${DANA}`)).toBeVisible();
  });

  await test.step('an analyst sends an original', async () => {
    await gateway.pass('Accounts', WITH_ZIP);
    await page.reload();
    await openEmail(page, 'Accounts');
    await expect(safeguards).toContainText('Waiting for the password');
    await press(page, `Send the original to ${DANA}`);
    await submit(page, 'Send');
    await expect(safeguards).toContainText('Original sent');
    await gateway.original('Accounts');
  });

  await test.step('a link that is blocked after delivery shows the block page', async () => {
    const mail = await gateway.pass('Prices', ['Reply-To: robin@elsewhere.example', '', 'https://tea.example/list']);
    expect(mail.text).toContain('Mind where your reply goes.');
    const link = gateway.linkIn(mail);
    const scanned = await fetch(link, { redirect: 'manual' });
    expect(scanned.headers.get('location')).toBe('https://tea.example/list');

    await openScreen(page, 'Exceptions');
    await page.getByRole('navigation', { name: 'Engines' }).getByRole('link', { name: 'URL reputation' }).click();
    await page.getByRole('button', { name: /^Block list/ }).click();
    await press(page, 'Add exception');
    await page.getByLabel('Type').selectOption('Domain');
    await page.getByRole('textbox', { name: 'Domain' }).fill('tea.example');
    await submit(page, 'Add');
    // The browser opens it only once it is known to lead nowhere.
    expect((await fetch(link, { redirect: 'manual' })).status).toBe(403);
    await reader.goto(link);
    await expect(reader.getByRole('heading')).toHaveText('This link is blocked');

    await page.reload();
    await openEmail(page, 'Prices');
    const clicks = page.getByRole('region', { name: 'Clicks' });
    await expect(clicks).toContainText('1 click by people, 2 by link scanners');
    await expect(clicks.getByRole('row', { name: 'Firefox' }).getByRole('cell')).toContainText([DANA, 'Blocked']);
    await expect(safeguards).toContainText('Reply-To elsewhere');
    // The blocked click has the email scanned again, which an open profile does not hear of.
    const stack = page.getByRole('region', { name: 'Security Stack' });
    await expect(async () => {
      await page.reload();
      expect(await stack.getByRole('listitem').filter({ hasText: 'URL reputation' }).innerText()).toContain(
        'Found, no click',
      );
    }).toPass();

    await openScreen(page, 'Gateway');
    await press(page, 'New link key');
    await page.getByLabel('Drop the old keys').check();
    await press(page, 'Make it and drop the old keys');
    await submit(page, 'Done');
    await reader.reload();
    await expect(reader.getByRole('heading')).toHaveText('This link is not valid');
  });

  await test.step('the gateway keeps its graymail header and its ARC key', async () => {
    await page.getByLabel('Header name').fill('X-Graymail');
    await page.getByLabel('Header value').fill('yes');
    await saveChanges(page);
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    await press(page, 'Add a key');
    await page.getByLabel('Selector').fill('arc1');
    await page.getByLabel('Private key').fill(privateKey.export({ type: 'pkcs8', format: 'pem' }).toString());
    await submit(page, 'Save the key');
    await page.reload();
    await expect(page.getByLabel('Header name')).toHaveValue('X-Graymail');
    const arc = page.getByRole('region', { name: 'ARC' });
    await expect(arc).toContainText('arc1._domainkey.acme.example');
    await expect(arc).toContainText(`p=${publicKey.export({ type: 'spki', format: 'der' }).toString('base64')}`);
    await press(page, 'Remove the ARC key');
    await submit(page, 'Remove');
    await expect(arc).toContainText('nothing is sealed');
  });
});
