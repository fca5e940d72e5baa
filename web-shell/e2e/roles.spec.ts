import { createAccount, expect, test } from './support/fixtures';
import { uploadAndOpen } from './support/mail';

const PHISHING = {
  from: 'PayPal <service@paypa1.com>',
  subject: 'Your account is suspended',
  html: '<p>Verify your account today, or it will be closed: <a href="https://paypa1.com/open-sesame">https://www.paypal.com/</a></p>',
};

test('a custom role sees no content and no refusal; the bell, webhooks and the log work', async ({
  page,
  tenant,
  browser,
}) => {
  const open = (name: string) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const dialog = page.getByRole('dialog');

  await uploadAndOpen(page, PHISHING);
  await expect(page.getByRole('region', { name: 'Scan details' })).toContainText('paypa1.com');

  await open('Roles');
  await press('New role');
  await dialog.getByLabel('Role name').fill('Help <b>desk');
  await dialog.getByLabel('events.manage').check();
  await expect(dialog.getByLabel('entities.read')).toBeChecked();
  await press('Create role');
  await open('Members');
  await press('Invite');
  await dialog.getByLabel('Email').fill(`desk@${tenant.name}.example`);
  await dialog.getByLabel('Role').selectOption('Help <b>desk');
  await press('Create invitation');
  const link = await page.getByRole('textbox', { name: 'set-up link' }).inputValue();
  await press('Done');

  const desk = await (await browser.newContext()).newPage();
  const refused: string[] = [];
  desk.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  await createAccount(desk, link);
  await desk.getByRole('button', { name: 'Notifications: 1 unread' }).click();
  await desk.getByRole('menuitem', { name: `Phishing: ${PHISHING.subject}` }).click();
  await expect(desk.getByRole('button', { name: 'Notifications', exact: true })).toBeVisible();
  await desk.getByRole('link', { name: 'Open the profile' }).click();
  await expect(desk.getByRole('region', { name: 'Scan details' })).toContainText('paypa1.com');
  await expect(desk.getByRole('main')).not.toContainText('open-sesame');
  await expect(desk.getByRole('link', { name: 'Body', exact: true })).toHaveCount(0);
  expect(refused).toEqual([]);
  await desk.context().close();

  await open('Webhooks');
  await press('New webhook');
  await dialog.getByLabel('Name').fill('SIEM');
  await dialog.getByLabel('URL').fill('https://siem.example/in');
  await press('Create webhook');
  await expect(dialog.getByRole('textbox', { name: 'signing secret' })).toHaveValue(/^whsec_/);
  await press('Done');
  await page.getByRole('link', { name: 'SIEM' }).click();
  await press('Send a test');
  await expect(page.getByRole('row', { name: /Test.*Failed/ })).toContainText('--offline');

  await open('Audit log');
  await page.getByRole('searchbox', { name: 'Search the log' }).fill('HELP <B>');
  await expect(page.getByRole('row')).toHaveText([/Time/, /Role created/]);
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await expect(page.getByText('No entries found')).toBeVisible();
});
