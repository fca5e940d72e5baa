import type { Page } from '@playwright/test';
import { test as base, createAccount, expect, signIn } from './support/fixtures';
import { Portal } from './support/portal';

const OPERATOR = 'operator@acme.example';

// The tests share one sample tenant, and each changes only items of its own.
const test = base.extend<{ open: (path: string) => Promise<unknown> }, { sample: Portal }>({
  sample: [
    async ({ browser }, use) => {
      const portal = await Portal.start('--sample');
      const page = await browser.newPage();
      await expect.poll(() => portal.output).toContain('/setup#');
      await createAccount(page, portal.setupLink(portal.output), OPERATOR);
      await page.goto(`${portal.url}/t/sample/apps/sample_workspace`);
      await expect(page.getByRole('article')).toContainText('up to date');
      const work = () => page.request.get(`${portal.url}/api/v1/work`, { headers: { 'X-Postern-Tenant': 'sample' } });
      await expect.poll(async (): Promise<unknown> => (await work()).json()).toEqual({ waiting: 0 });
      await page.close();
      await use(portal);
      await portal.stop();
    },
    { scope: 'worker', timeout: 180_000 },
  ],
  open: async ({ sample, page }, use) => {
    await page.goto(`${sample.url}/sign-in`);
    await signIn(page, OPERATOR);
    await expect(page.getByRole('button', { name: /^Account:/ })).toBeVisible();
    await use((path) => page.goto(`${sample.url}/t/sample/${path}`));
  },
});

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const follow = (page: Page, name: string | RegExp) =>
  page.getByRole('main').getByRole('link', { name }).first().click();
const exposure = (page: Page) => region(page, 'Exposure').locator('dd[aria-label]');

async function confirm(page: Page, label: string, outcome: string) {
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('button', { name: label }).click();
  await expect(dialog).toContainText(outcome);
  await dialog.getByRole('button', { name: 'Done' }).click();
}

async function act(page: Page, label: string, outcome: string) {
  await region(page, 'Actions').getByRole('button', { name: label }).click();
  await confirm(page, label, outcome);
}

test('a policy on card numbers and a public link is previewed, and removes that link alone', async ({ page, open }) => {
  await open('events');
  await expect(page.getByRole('row', { name: /Phone orders/ })).toContainText('Data leak');
  await open('policies');
  await region(page, 'Sample workspace').getByRole('link', { name: 'Add policy' }).click();
  await page.getByLabel('Mode').selectOption('Protect');
  await expect(page.getByRole('main')).not.toContainText(/Direction|not scanned|Graymail/);
  await page.getByRole('button', { name: 'Add rule' }).click();
  const rule = page.getByRole('group', { name: 'Rule 2' });
  await rule.getByLabel('Rule name').fill('Cards in public');
  await rule.getByRole('button', { name: 'Payment card numbers' }).click();
  await rule.getByRole('button', { name: 'Public', exact: true }).click();
  await rule.getByRole('button', { name: 'Add condition' }).click();
  await page.getByRole('menuitem', { name: 'The label is' }).click();
  await rule.getByRole('button', { name: 'Confidential' }).click();
  await rule.getByLabel('Another label').fill('Top, secret');
  await page.keyboard.press('Enter');
  await expect(rule.getByRole('button', { name: 'Top, secret', pressed: true })).toBeVisible();
  await rule.getByRole('button', { name: 'Add action' }).click();
  await page.getByRole('menuitem', { name: 'Remove the public link' }).click();

  await page.getByRole('button', { name: 'Review and protect' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('table').getByRole('link')).toHaveText(['Phone orders.csv']);
  await dialog.getByLabel('Also act on 1 existing item').check();
  await dialog.getByRole('button', { name: 'Save and protect' }).click();
  await expect(page.getByText('1 done')).toBeVisible();

  await open('files?q=phone+orders');
  await follow(page, 'Phone orders.csv');
  await expect(exposure(page)).toHaveText(['0', '1', '1']);
  await follow(page, 'History');
  await expect(region(page, 'History')).toContainText(/Access removed.*anyone with the link/);
  await follow(page, 'File events');
  await expect(page.getByRole('row', { name: /Made a public link/ })).toContainText('Tomás Herrera');
});

test('permissions come in pages, and one that is not inherited can be removed', async ({ page, open }) => {
  await open('files');
  await page.getByLabel('Exposure').selectOption('External');
  await page.getByLabel('App', { exact: true }).selectOption('Sample workspace');
  await expect(page.getByRole('row', { name: /Board notes/ })).toHaveCount(0);
  await follow(page, 'Wholesale price list.csv');
  await expect(exposure(page)).toHaveText(['0', '23', '2']);
  await follow(page, 'See who has access');
  const table = page.getByRole('table', { name: 'Permissions' });
  await expect(table.locator('tbody tr')).toHaveCount(20);
  await expect(table.getByRole('columnheader')).toContainText(['View', 'Download', 'Edit', 'Delete']);
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(table.locator('tbody tr')).toHaveCount(6);
  await expect(table.getByRole('row', { name: /Inherited from Sales/ }).getByRole('button')).toHaveCount(0);
  await expect(table.getByRole('row', { name: /Inherited from Sales/ })).toContainText('editor');

  await table.getByRole('button', { name: 'Remove Rosa Lindqvist' }).click();
  await confirm(page, 'Remove access', 'The access is removed');
  await expect(table.locator('tbody tr')).toHaveCount(5);
  await expect(table).not.toContainText('Rosa');
});

test('a file is quarantined from its event, found among the held ones, and restored', async ({ page, open }) => {
  await open('events');
  await follow(page, 'Payroll import.csv');
  await act(page, 'Quarantine', 'It is in quarantine');
  await expect(page.getByLabel('State')).toHaveValue('remediated');
  await expect(page.getByRole('list', { name: 'History' })).toContainText(`${OPERATOR} quarantined it`);

  await open('quarantine');
  await follow(page, 'files');
  await expect(page.getByRole('table').getByRole('link')).toHaveText(['Payroll import.csv']);
  await follow(page, 'Payroll import.csv');
  await expect(region(page, 'Actions').getByRole('button')).toHaveText(['Restore']);
  await act(page, 'Restore', 'It is restored');
  await expect(region(page, 'Protection')).toContainText(new RegExp(`Restored.*by ${OPERATOR}`));
  await expect(exposure(page)).toHaveText(['0', '1', '1']);
});

test('a file without content offers no download, and an inherited link no removal', async ({ page, open }) => {
  await open('files?q=harvest');
  await follow(page, 'Harvest film.mp4');
  await expect(page.getByText('Its content could not be had')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Download' })).toHaveCount(0);
  await expect(region(page, 'Actions')).toContainText('cannot be removed here');
  await expect(region(page, 'Actions').getByRole('button')).toHaveText(['Move to the vault', 'Quarantine']);
});

test('a chat message shows its text on request, and is replaced by a notice', async ({ page, open }) => {
  await open('messages?verdict=dlp&exposure=external');
  await follow(page, /^owen/);
  await expect(region(page, 'Scan details')).toContainText('1881');
  await expect(page.getByRole('main')).not.toContainText('4012 8888');
  await page.getByRole('button', { name: 'Show text' }).click();
  await expect(region(page, 'Text')).toContainText('4012 8888 8888 1881');
  await act(page, 'Replace by a notice', 'It is replaced by a notice');

  await page.getByRole('button', { name: 'Share' }).click();
  await page.getByRole('button', { name: 'Create link' }).click();
  await page.goto(await page.getByRole('textbox', { name: 'shared link' }).inputValue());
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Message in #bluewake-freight');
  await expect(page.getByRole('main')).not.toContainText('4012');

  await open('settings/audit');
  await expect(page.getByRole('row', { name: /Replaced by a notice/ })).toHaveCount(1);
  await expect(page.getByRole('row', { name: /Content read.*Part: text/ })).toHaveCount(1);
});

test('a user’s profile has their files, logins and groups, and revokes their sessions', async ({ page, open }) => {
  await open('tasks');
  await page.getByRole('button', { name: 'Quick search' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('tin design');
  await region(page, 'Files')
    .getByRole('link', { name: /Tin design brief/ })
    .click();
  await follow(page, /Chloé Marchand/);
  await expect(region(page, 'Their files').getByRole('link', { name: 'Harvest film.mp4' })).toBeVisible();
  await expect(region(page, 'Logins')).toContainText('Paris');
  await page.getByRole('button', { name: 'Revoke sessions' }).click();
  await confirm(page, 'Revoke sessions', 'Their sessions are revoked');
  await region(page, 'Member of').getByRole('link', { name: 'Sales' }).click();
  await expect(region(page, 'Members')).toContainText('Tomás Herrera');

  await open('settings/directory?q=marchand');
  await follow(page, 'Chloé Marchand');
  await region(page, 'Accounts').getByRole('link', { name: 'Sample workspace' }).click();
  await page.getByRole('button', { name: 'Test', exact: true }).click();
  await expect(page.getByText(/The test passed.* 1 of whom/)).toBeVisible();
});

test('an email leads to its linked file, and only the file has the connector’s panel', async ({ page, open }) => {
  await open('emails?q=budget');
  await page.getByRole('table').getByRole('link').last().click();
  const linked = region(page, 'Linked files').getByRole('link', { name: 'Budget 2026.csv' });
  await expect(linked).toBeVisible();
  const tab = page.getByRole('navigation', { name: /^Parts of/ }).getByRole('link', { name: 'Sample' });
  await expect(tab).toHaveCount(0);
  await linked.click();
  await tab.click();
  await expect(region(page, 'Sample')).toContainText('Finance');
});

test('the connect dialog folds the operator’s fields away, and keeps the lines of a pasted secret', async ({
  page,
  open,
}) => {
  await open('apps/box2');
  await page.getByRole('button', { name: 'Enable' }).click();
  const dialog = page.getByRole('dialog');
  const address = dialog.locator('input[type=url]').first();
  await expect(address).toBeHidden();
  await dialog.getByText('Operator settings').click();
  await expect(address).toBeVisible();

  const secret = dialog.getByLabel('Client secret');
  await expect(secret).toHaveAttribute('type', 'password');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() => navigator.clipboard.writeText('first\nsecond'));
  await secret.press('ControlOrMeta+v');
  await expect(secret).toHaveValue('first\nsecond');
});
