import { Dovecot, hasDovecot, MAILBOX, MAILBOX_PASSWORD } from './support/dovecot';
import { expect } from './support/fixtures';
import { message } from './support/mail';
import { openScreen, press, submit, test as base } from './support/publisher';

const test = base.extend<{ dovecot: Dovecot }>({
  dovecot: async ({}, use) => {
    const dovecot = await Dovecot.start();
    await use(dovecot);
    await dovecot.stop();
  },
});

test.skip(!hasDovecot, 'dovecot-imapd is not installed');

test('an admin connects a mailbox, sees its mail scanned, and quarantines and restores a message', async ({
  page,
  ownPortal,
  dovecot,
}) => {
  const dialog = page.getByRole('dialog');
  const row = (subject: string) => page.getByRole('row').filter({ hasText: subject });
  const fails = async (cause: string) => {
    await dialog.getByRole('button', { name: 'Enable' }).click();
    await expect(dialog.getByRole('alert')).toContainText(cause);
  };
  await dovecot.deliver(message({ subject: 'Lunch on Friday', to: MAILBOX }));
  await dovecot.deliver(
    message({
      subject: 'Your account is suspended',
      from: 'PayPal <service@paypa1.com>',
      to: MAILBOX,
      html: '<p>Verify your account: <a href="https://paypa1.com/login">https://www.paypal.com/</a></p>',
    }),
  );

  await page.goto(`${ownPortal.url}/operator/deployment`);
  await press(page, 'Add address');
  await dialog.getByLabel('Address').fill('127.0.0.1');
  await submit(page, 'Add');

  await page.goto(`${ownPortal.url}/t/acme/apps`);
  await page.getByRole('link', { name: 'IMAP' }).click();
  await press(page, 'Enable');
  await dialog.getByLabel('Server').fill('127.0.0.1');
  await dialog.getByLabel('Port', { exact: true }).fill(String(dovecot.tlsPort));
  await dialog.getByLabel('User name').fill(MAILBOX);
  await dialog.getByLabel('Password', { exact: true }).fill('a wrong password');
  await fails('certificate');
  await dialog.getByLabel('Private authority').fill(await dovecot.authority());
  await fails(`refused the sign-in to ${MAILBOX}`);
  await dialog.getByLabel('Password', { exact: true }).fill(MAILBOX_PASSWORD);
  await submit(page, 'Enable');

  const connection = page.getByRole('region', { name: 'Connections' }).getByRole('article');
  await expect(connection).toContainText(`Signed in to ${MAILBOX}`);
  await expect(connection).toContainText('Healthy');
  await dovecot.deliver(message({ subject: 'Arrived later', to: MAILBOX }));
  await press(page, 'Sync now');
  await expect(connection).toContainText('3 items');

  await openScreen(page, 'Emails');
  await expect(row('Lunch on Friday')).toContainText('Clean');
  await expect(row('Arrived later')).toContainText('Clean');
  await expect(row('Your account is suspended')).toContainText('Phishing');

  await row('Your account is suspended').getByRole('link').first().click();
  const bar = page.getByRole('region', { name: 'Quarantine' });
  await press(page, 'Quarantine');
  await submit(page, 'Quarantine');
  await expect(bar).toContainText('Quarantine: 1 done');
  expect(await dovecot.countMessages()).toBe(2);
  await bar.getByRole('button', { name: 'Release', exact: true }).click();
  await submit(page, 'Release');
  await expect(bar).toContainText('Release: 1 done');
  expect(await dovecot.countMessages()).toBe(3);

  await dovecot.changePassword('another');
  await page.goto(`${ownPortal.url}/t/acme/apps/imap`);
  // Dovecot notices the new password within a second or so.
  await expect(async () => {
    await press(page, 'Sync now');
    expect(await connection.innerText()).toContain('Needs attention');
  }).toPass();
  await openScreen(page, 'Events');
  await row('Connection trouble').getByRole('link').click();
  await expect(page.getByRole('region', { name: 'The connection' })).toContainText('Needs attention');
  expect(ownPortal.output).not.toContain(MAILBOX_PASSWORD);
});
