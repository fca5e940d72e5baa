import type { Locator, Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { expect, test } from './support/fixtures';
import { mbox, message, upload } from './support/mail';
import { openScreen, press, submit } from './support/publisher';

async function addMail(page: Page, messages: Parameters<typeof message>[0][]) {
  await openScreen(page, 'Emails');
  await upload(page, 'mail.mbox', mbox(messages.map(message)));
  await expect(page.getByRole('region', { name: 'Uploads' })).toContainText(`${messages.length} added`);
}

async function newQuery(page: Page) {
  await openScreen(page, 'Queries');
  await page.getByRole('link', { name: 'New query' }).click();
}

async function setCondition(row: Locator, field: string, operator: string, value: string) {
  await row.getByLabel('Field').selectOption({ label: field });
  await row.getByLabel('Operator').selectOption({ label: operator });
  await row.getByLabel(/^Values?$/).fill(value);
}

async function downloaded(page: Page, button: string) {
  const download = page.waitForEvent('download');
  await press(page, button);
  return readFile(await (await download).path(), 'utf8');
}

const count = (page: Page) => page.getByRole('region', { name: 'Results' }).getByRole('status').first();

test('a query is built, saved, run, exported and scheduled', async ({ page, tenant }) => {
  const dialog = page.getByRole('dialog');
  await addMail(page, [
    { subject: 'Invoice 1', from: 'ann@north.example' },
    { subject: 'INVOICE 2', from: 'bob@south.example' },
    { subject: 'Invoice 3', from: 'cat@west.example' },
    { subject: 'Lunch', from: 'ann@north.example' },
  ]);
  await newQuery(page);
  await expect(count(page)).toHaveText('4 rows');

  const conditions = page.getByRole('group', { name: 'Condition', exact: true });
  await conditions.getByLabel('Value').pressSequentially('invoice');
  await expect(count(page)).toHaveText('3 rows');
  await press(page, 'Group');
  await setCondition(conditions.nth(1), 'From', 'matches regex', '^(ann');
  await expect(page.getByRole('alert')).toContainText('unclosed group');
  await conditions.nth(1).getByLabel('Value').fill('^(ann|amy)@');
  await page.getByRole('group', { name: 'Group' }).getByRole('button', { name: 'Condition', exact: true }).click();
  await setCondition(conditions.nth(2), "Sender's domain", 'is one of', 'south.example');
  await page.keyboard.press('Enter');
  await expect(count(page)).toHaveText('2 rows');

  await press(page, 'Columns');
  for (const column of ['Received', 'Verdict', 'Recipient', 'In quarantine']) await press(page, `Remove ${column}`);
  await dialog.getByRole('checkbox', { name: 'Direction' }).check();
  await press(page, 'Move Direction up');
  await dialog.getByLabel('Heading of From').fill('Sender');
  await submit(page, 'Done');
  await page.getByRole('button', { name: 'Subject' }).dragTo(page.getByRole('columnheader', { name: 'Sender' }));
  await press(page, 'Subject');
  await press(page, 'Subject');
  const width = page.getByRole('separator', { name: 'Width of Subject' });
  await width.hover();
  await page.mouse.down();
  const edge = await width.boundingBox();
  await page.mouse.move((edge?.x ?? 0) + (edge?.width ?? 0) / 2 + 50, edge?.y ?? 0);
  await page.mouse.up();
  await width.press('ArrowLeft');

  // All of that is in the address.
  const rows = page.getByRole('table', { name: 'Results' }).getByRole('row');
  const expected = [
    'SubjectSenderDirection',
    'INVOICE 2bob@south.exampleIncoming',
    'Invoice 1ann@north.exampleIncoming',
  ];
  await page.reload();
  await expect(rows).toHaveText(expected);
  await expect(width).toHaveAttribute('aria-valuenow', '350');

  await press(page, 'Save query');
  await dialog.getByLabel('Name').fill('Invoices');
  await submit(page, 'Save');
  await openScreen(page, 'Queries');
  await page.getByRole('link', { name: 'Invoices' }).click();
  await expect(rows).toHaveText(expected);

  await press(page, 'Export');
  expect(
    (await downloaded(page, 'Download'))
      .replace(/["\ufeff]/g, '')
      .trim()
      .split('\r\n'),
  ).toEqual([
    'Subject,Sender,Direction',
    'INVOICE 2,bob@south.example,incoming',
    'Invoice 1,ann@north.example,incoming',
  ]);

  await press(page, 'Schedule');
  await dialog.getByLabel('Frequency').selectOption('Weekly');
  await dialog.getByLabel('Recipients').fill(tenant.admin);
  await press(page, 'Save schedule');
  await submit(page, 'Done');
  await conditions.first().getByLabel('Value').fill('lunch');
  await expect(page.getByRole('button', { name: 'Scheduled weekly' })).toBeDisabled();
  await press(page, 'Save changes');
  await submit(page, 'Save');
  await expect(page.getByText('Unsaved changes')).toBeHidden();
  await expect(page.getByRole('button', { name: 'Scheduled weekly' })).toBeEnabled();
  await expect(rows.nth(1)).toContainText('Lunch');
  await openScreen(page, 'Queries');
  await expect(page.getByRole('row', { name: 'Invoices' })).toContainText('Every Monday at 08:00');

  // Its definition leaves in a file and comes back, beside a legacy policy and one that cannot be read.
  const file = JSON.parse(await downloaded(page, 'Export all')) as object;
  await page.getByLabel('Select Invoices').check();
  await press(page, 'Delete');
  await expect(page.getByText('No saved queries yet')).toBeVisible();
  const policies = [
    { name: 'Old rule', entity_type: 'file', policy_status: 'pause', severity: 'veryhigh' },
    { name: 'Faxes', entity_type: 'fax', policy_status: 'running' },
  ];
  await press(page, 'Import');
  const buffer = Buffer.from(JSON.stringify({ ...file, policies }));
  await dialog.getByLabel('JSON file').setInputFiles({ name: 'queries.json', mimeType: 'application/json', buffer });
  await dialog.getByRole('button', { name: 'Import' }).click();
  await expect(dialog).toContainText('2 queries imported, 1 failed');
  await expect(dialog.getByRole('row', { name: 'Faxes' })).toContainText('no entity type "fax"');
  await submit(page, 'Done');
  await expect(page.getByRole('row', { name: 'Old rule' })).toContainText(/Legacy policy.*Critical.*Paused/);
});

test('a long result draws only the rows in view, and keeps which of them are ticked', async ({ page, tenant }) => {
  const to = Array.from({ length: 250 }, (_, index) => `u${index + 1}@${tenant.name}.example`).join(',\r\n ');
  await addMail(page, [{ subject: 'To all', to }]);
  await newQuery(page);
  await expect(count(page)).toHaveText('250 rows');
  await page.getByLabel('Select row 2', { exact: true }).check();
  await page.getByLabel('Select row 4', { exact: true }).click({ modifiers: ['Shift'] });

  const table = page.getByRole('table', { name: 'Results' });
  await expect(async () => {
    await page.getByRole('region', { name: 'Rows' }).evaluate((box) => box.scrollTo(0, box.scrollHeight));
    await expect(table.getByText('u250@')).toBeVisible({ timeout: 500 });
  }).toPass();
  expect(await table.getByRole('row').count()).toBeLessThan(60);
  await expect(page.getByRole('button', { name: 'Act on 3 selected' })).toBeVisible();

  await page.getByLabel('A row for each recipient').uncheck();
  await expect(count(page)).toHaveText('1 email');
  await expect(page.getByRole('button', { name: 'Act on all' })).toBeVisible();
  await table.getByText('To all').click();
  await expect(page.getByRole('heading', { name: 'To all' })).toBeVisible();
  await page.goBack();
  await expect(count(page)).toHaveText('1 email');
});

test('quick search finds a sender, a subject, a Message-ID and a link from any screen', async ({ page, tenant }) => {
  const html = '<a href="https://docs.north.example/plan?x=1">Plan</a>';
  await addMail(page, [
    { subject: 'The plan', from: 'Ann Lee <ann@north.example>', to: tenant.admin, html },
    { subject: 'Lunch' },
  ]);
  await expect(page.getByRole('row', { name: 'The plan' })).not.toContainText('Pending');
  await openScreen(page, 'Members');
  await page.keyboard.press('Control+k');
  const dialog = page.getByRole('dialog');
  for (const [text, kind] of [
    ['ann lee', 'Sender'],
    [`<${Buffer.from('The plan').toString('hex')}@mail.example>`, 'Message-ID'],
    ['hxxps://docs.north[.]example/plan', 'Link'],
    ['the PLAN', 'Subject'],
  ] as const) {
    await dialog.getByRole('textbox').fill(text);
    await expect(dialog.getByRole('region', { name: kind }).getByRole('link')).toHaveText([/Open 1 as/, /The plan/]);
  }
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { name: 'The plan' })).toBeVisible();
});

test('saved queries that fail to load are not taken for none', async ({ page, tenant }) => {
  const refusal = { status: 429, json: { code: 'busy', detail: 'Too busy.' } };
  await page.route('**/api/v1/query', (route) => route.fulfill(refusal), { times: 1 });
  await openScreen(page, 'Queries');
  await expect(page).toHaveURL(new RegExp(`/t/${tenant.name}/queries$`));
  await expect(page.getByRole('alert')).toContainText('Too busy.');
  await expect(page.getByText('No saved queries yet')).toBeHidden();
  await press(page, 'Try again');
  await expect(page.getByText('No saved queries yet')).toBeVisible();
});
