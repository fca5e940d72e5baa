import { createAccount, expect, test as base } from './support/fixtures';
import { message } from './support/mail';
import { Portal } from './support/portal';
import { openScreen, press, submit } from './support/publisher';
import { sendMail } from './support/smtp';
import { startSmtpSink } from './support/smtp-sink';

const [DANA, SAM] = ['dana@acme.example', 'sam@acme.example'];

interface Gateway {
  /** Sends phishing with that subject to Dana and Sam. */
  phish: (subject: string) => Promise<void>;
  /** Who has received it so far. */
  reached: (subject: string) => string[];
}

const test = base.extend<{ gateway: Gateway }>({
  gateway: async ({ page }, use) => {
    const [nextHop, portal] = [await startSmtpSink(), await Portal.start('--smtp', '127.0.0.1:0')];
    await expect.poll(() => portal.output).toContain('Accepting mail on');
    const port = Number(/Accepting mail on [\d.]+:(\d+)/.exec(portal.output)?.[1]);
    const flags = ['--domain', 'acme.example', '--admin', 'admin@acme.example'];
    const created = await portal.run('tenant', 'create', 'acme', ...flags, '--next-hop', `127.0.0.1:${nextHop.port}`);
    await createAccount(page, portal.setupLink(created));
    const html = '<p>Verify your account: <a href="https://paypa1.com/login">https://www.paypal.com/</a></p>';
    const from = 'service@paypa1.com';
    await use({
      phish: (subject) =>
        sendMail(port, from, [DANA, SAM], message({ subject, from: `PayPal <${from}>`, to: `${DANA}, ${SAM}`, html })),
      reached: (subject) => nextHop.received.filter((mail) => mail.subject === subject).flatMap(({ to }) => to),
    });
    await page.close();
    await portal.stop();
    nextHop.stop();
  },
});

test('an admin previews a policy and protects, then releases to one and allows', async ({ page, gateway }) => {
  const dialog = page.getByRole('dialog');
  const bar = page.getByRole('region', { name: 'Quarantine' });
  await gateway.phish('Monitored');
  await expect.poll(() => gateway.reached('Monitored')).toEqual([DANA, SAM]);

  await openScreen(page, 'Policies');
  await page.getByRole('link', { name: 'Add policy' }).click();
  await page.getByLabel('Mode').selectOption('protect');
  await press(page, 'Add rule');
  const rule = page.getByRole('group', { name: 'Rule 5' });
  await rule.getByLabel('Rule name').fill('Tag newsletters');
  await rule.getByRole('button', { name: 'Add action' }).click();
  await page.getByRole('menuitem', { name: 'Tag the subject' }).click();
  await press(page, 'Review and protect');
  await expect(dialog).toContainText('Rule “Tag newsletters”: A condition needs');
  await press(page, 'Cancel');
  await rule.getByRole('button', { name: 'Graymail' }).click();
  await press(page, 'Review and protect');
  await expect(dialog.getByLabel('Quarantined')).toHaveText('2');
  await expect(dialog.getByRole('row', { name: 'Monitored' })).toHaveCount(2);
  await submit(page, 'Save and protect');
  await expect(page.getByRole('row', { name: 'Everyone' })).toContainText('Tag the subject: graymail');

  await gateway.phish('Your account <b>is</b> suspended');
  await gateway.phish('Last warning');
  await openScreen(page, 'Quarantine');
  await expect(page.getByText('4 held messages')).toBeVisible();
  await page.getByRole('searchbox', { name: 'Search subject, sender, recipient or' }).fill('WARNING');
  await expect(page.getByText('2 held messages')).toBeVisible();
  await page.getByRole('checkbox', { name: `Select “Last warning” for ${SAM}` }).check();
  await press(page, 'Release');
  await submit(page, 'Release');
  await expect(page.getByText('1 held message', { exact: true })).toBeVisible();
  await expect.poll(() => gateway.reached('Last warning')).toEqual([SAM]);

  // Without the check, the profile still offers the release.
  const check = '**/is_quarantine_restorable/*';
  await page.route(check, (route) => route.fulfill({ status: 429, json: { code: 'busy', detail: 'Too busy.' } }));
  await page.getByRole('link', { name: 'Last warning' }).click();
  await expect(bar).toContainText('In quarantine for 1 of 2 recipients');
  await expect(bar).toContainText('could not be checked. Too busy.');
  await expect(bar.getByRole('button', { name: 'Release', exact: true })).toBeEnabled();
  await page.unroute(check);
  await press(page, 'Try again');
  await expect(bar).not.toContainText('could not be checked');
  await expect(page.getByRole('region', { name: 'Protection' })).toContainText('Quarantine phishing');
  await press(page, 'Release and allow');
  await expect(dialog.getByRole('group', { name: 'Exceptions to add' })).toContainText('service@paypa1.com');
  await submit(page, 'Release and allow');
  await expect(bar).toContainText('Release and allow: 1 done');
  await expect(bar).toContainText('It cannot be recalled');
  await page.getByRole('link', { name: 'Timeline' }).click();
  await expect(page.getByRole('listitem').filter({ hasText: 'Released by admin@acme.example' })).not.toHaveCount(0);
  await expect(page.getByRole('listitem').filter({ hasText: 'Verdict corrected to clean' })).toBeVisible();

  await gateway.phish('Allowed now');
  await expect.poll(() => gateway.reached('Allowed now')).toEqual([DANA, SAM]);
});
