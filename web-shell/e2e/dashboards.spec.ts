import type { Page } from '@playwright/test';
import { expect } from './support/fixtures';
import { mbox, message, upload } from './support/mail';
import type { Portal } from './support/portal';
import { openScreen, press, submit, test } from './support/publisher';

const DAY_MS = 86_400_000;
const to = 'dana@acme.example';
const LURE = {
  from: 'PayPal <service@paypa1.com>',
  html: '<p>Verify your account today, or it will be closed for good: <a href="https://paypa1.com/">https://www.paypal.com/</a></p>',
};

const link = (page: Page, name: string | RegExp) => page.getByRole('main').getByRole('link', { name, exact: true });

/** Uploads two clean emails and two lures, one of them three days old, and opens the list of dashboards. */
async function addMail(page: Page, portal: Portal) {
  const old = new Date(Date.now() - 3 * DAY_MS);
  await page.goto(`${portal.url}/t/acme/emails`);
  const recent = [
    message({ subject: 'Lunch', to }),
    message({ subject: 'Welcome to Notion', from: 'team@mail.notion.so', to }),
    message({ subject: 'Account suspended', to, ...LURE }),
  ];
  const dated = (text: string, date: Date) => `Date: ${date.toUTCString()}\r\n${text}`;
  const all = [
    ...recent.map((text) => dated(text, new Date())),
    dated(message({ subject: 'Account locked', to, ...LURE }), old),
  ];
  await upload(page, 'mail.mbox', mbox(all));
  await expect(page.getByRole('row', { name: /Phishing|Clean/ })).toHaveCount(4);
  await openScreen(page, 'Dashboards');
  return old.toLocaleDateString('en-US', { month: 'short', day: 'numeric' });
}

async function expectRows(page: Page, ...texts: string[]) {
  await expect(page.locator('tbody tr')).toContainText(texts);
  await expect(page.locator('tbody tr')).toHaveCount(texts.length);
  await page.goBack();
}

test('a bar, a tile and a ranking each lead to their rows', async ({ page, ownPortal }) => {
  const oldDay = await addMail(page, ownPortal);
  await link(page, 'Main Dashboard').click();
  await link(page, `${oldDay}, Phishing: 1`).click();
  await expectRows(page, 'Account locked');
  await link(page, 'Emails with detections: 2').click();
  await expectRows(page, 'Account suspended', 'Account locked');
  await page
    .getByRole('region', { name: 'Most-targeted users' })
    .getByRole('link', { name: `${to} 2` })
    .click();
  await expectRows(page, 'Account suspended', 'Account locked');

  await page.getByLabel('Period').selectOption('Other days');
  await page.getByLabel('First day').fill('2020-01-01');
  await expect(page.getByRole('alert')).toContainText('731 days');
  await page.getByLabel('Last day').fill('2020-01-31');
  await expect(page.getByText('Nothing came in during this period')).toBeVisible();

  await page.getByLabel('Period').selectOption('Last 7 days');
  await page.getByRole('table', { name: 'Coverage' }).getByRole('link').first().click();
  await expect(page.getByRole('region', { name: 'Brought in so far' })).toContainText('Emails4');
});

test('the Summary Report prints without controls, and runs on a schedule', async ({ page, ownPortal }) => {
  await addMail(page, ownPortal);
  await link(page, 'Summary Report').click();
  await page.emulateMedia({ media: 'print' });
  await expect(link(page, 'Emails: 4')).toBeVisible();
  await expect(page.getByRole('navigation', { name: 'Main' })).toBeHidden();
  await expect(page.getByRole('button')).toHaveCount(0);
  await page.emulateMedia({ media: 'screen' });

  await press(page, 'Schedule');
  await page.getByLabel('Recipients').fill('');
  await press(page, 'Save schedule');
  await press(page, 'Done');
  await expect(page.getByRole('button', { name: 'Scheduled weekly' })).toBeVisible();
  await openScreen(page, 'Reports');
  await page.getByRole('button', { name: 'Run now' }).click();
  await submit(page, 'Run now');
  await expect(page.getByRole('table', { name: 'History' }).getByRole('row', { name: 'Summary Report' })).toContainText(
    'Ready',
  );
});

test('Shadow IT lists an app with its mail and users, and approves it', async ({ page, ownPortal }) => {
  await addMail(page, ownPortal);
  await link(page, 'Shadow IT').click();
  await link(page, 'Emails from Notion: 1').click();
  await expectRows(page, 'Welcome to Notion');
  await press(page, 'Approve Notion');
  await page.getByLabel('Note').fill('For the wiki');
  await submit(page, 'Approve');
  await expect(link(page, 'To review (0)')).toBeVisible();
  await link(page, 'Approved (1)').click();
  await link(page, 'Notion').click();
  await expect(page.getByRole('region', { name: 'About' })).toContainText('For the wiki');
  await expect(page.getByRole('table', { name: 'Users' })).toContainText(to);
});
