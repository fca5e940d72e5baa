import type { Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { APP, BoxStandIn } from '../../plugins/tests/box/stand-in';
import { expect } from './support/fixtures';
import { openScreen, press, submit, test as base } from './support/publisher';

const NAME = 'Customers 2019.xlsx';
const SHEET = new URL('../../plugins/tests/box/cards.xlsx', import.meta.url);
/** Those in the sheet, with any separators. */
const FULL_NUMBER = new RegExp(
  ['4111111111111111', '5555555555554444', '378282246310005'].map((card) => [...card].join('\\W?')).join('|'),
);
const MASKED = '•••• 1111';

const test = base.extend<{ box: BoxStandIn }>({
  box: async ({}, use) => {
    const box = await BoxStandIn.start();
    await use(box);
    await box.stop();
  },
});

async function connect(page: Page, portalUrl: string, box: BoxStandIn) {
  const dialog = page.getByRole('dialog');
  await page.goto(`${portalUrl}/operator/deployment`);
  await press(page, 'Add address');
  await dialog.getByLabel('Address').fill('127.0.0.1');
  await submit(page, 'Add');

  await page.goto(`${portalUrl}/t/acme/apps`);
  await page.getByRole('link', { name: 'Box', exact: true }).click();
  await press(page, 'Enable');
  await dialog.getByText('Operator settings').click();
  const fields = {
    'API address': box.origin,
    'Upload address': box.origin,
    'Download address': box.downloads,
    'Web address': box.origin,
    'Enterprise ID': APP.enterprise_id,
    'Client ID': APP.client_id,
    'Client secret': APP.client_secret,
  };
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await submit(page, 'Enable');
}

async function addPolicy(page: Page) {
  await openScreen(page, 'Policies');
  await page.getByRole('region', { name: 'Box' }).getByRole('link', { name: 'Add policy' }).click();
  await page.getByLabel('Mode').selectOption('protect');
  await press(page, 'Add rule');
  const rule = page.getByRole('group', { name: /^Rule \d/ }).last();
  await rule.getByLabel('Rule name').fill('Card numbers and a public link');
  await rule.getByRole('button', { name: 'Payment card numbers' }).click();
  await rule.getByRole('button', { name: 'Public', exact: true }).click();
  await rule.getByRole('button', { name: 'Add action' }).click();
  await page.getByRole('menuitem', { name: 'Remove the public link' }).click();
  await press(page, 'Review and protect');
  await submit(page, 'Save and protect');
  await expect(page.getByRole('table', { name: 'Policies of Box' })).toContainText('Remove the public link');
}

/** Gives the answer's text, as the person who is signed in on `page`. */
async function apiOf(page: Page, portalUrl: string) {
  const session = await page.request.get(`${portalUrl}/api/v1/auth/session`);
  const { csrf_token } = (await session.json()) as { csrf_token: string };
  const headers = { 'X-CSRF-Token': csrf_token, 'X-Postern-Tenant': 'acme' };
  return async (route: string, data?: object) => {
    const reply = await page.request.fetch(`${portalUrl}/api/v1/${route}`, { method: data && 'POST', headers, data });
    await expect(reply, route).toBeOK();
    return reply.text();
  };
}

/** A CSV file of every row of that type, with every column that it has. */
async function exportAll(api: Awaited<ReturnType<typeof apiOf>>, type: string) {
  const { fields } = JSON.parse(await api(`query/config?query_domain=${type}`)) as { fields: { dbId?: string }[] };
  const columns = fields.flatMap(({ dbId }) => (dbId ? [{ db_id: dbId }] : []));
  const query = { query_entity_type: type, condition: { operator: 'and', conditions: [] }, columns };
  return api('query/adhoc/export-results', { ...query, format: 'csv' });
}

test('an old spreadsheet of card numbers gains a public link, which a policy removes', async ({
  page,
  ownPortal,
  box,
}) => {
  const main = page.getByRole('main');
  const openTab = (name: string) => main.getByRole('link', { name, exact: true }).click();
  const shows = async (...texts: string[]) => {
    for (const text of texts) await expect(main).toContainText(text);
    expect(await page.content()).not.toMatch(FULL_NUMBER);
  };
  const routesRead = new Set<string>();
  page.on('response', (response) => {
    const [, route] = response.url().split('/api/v1/');
    if (route && response.ok() && response.request().method() === 'GET') routesRead.add(route);
  });
  box.add(NAME, await readFile(SHEET), 2000);
  box.add('Agenda.txt', Buffer.from('Notes for Monday.'), 1);

  await connect(page, ownPortal.url, box);
  const [appPage, connection] = [page.url(), page.getByRole('region', { name: 'Connections' }).getByRole('article')];
  await expect(connection).toContainText('Signed in to Acme');
  await expect(connection).toContainText('Healthy');
  // The list does not look for new files by itself.
  await expect(connection).toContainText('up to date');
  await openScreen(page, 'Files');
  await expect(page.getByRole('row', { name: 'Agenda.txt' })).toContainText('Clean');
  await expect(page.getByRole('row', { name: NAME })).toHaveCount(0);
  await addPolicy(page);

  box.share(NAME, 'public');
  expect(box.look(NAME).sharedWith).toEqual(['public']);
  await page.goto(appPage);
  await press(page, 'Sync now');
  await expect.poll(() => box.look(NAME)).toMatchObject({ isInPlace: true, sharedWith: [] });

  await openScreen(page, 'Events');
  await page.getByLabel('State').selectOption('all');
  const event = page.getByRole('row', { name: NAME });
  await expect(event).toContainText('Remediated');
  await event.getByRole('link').first().click();
  await shows('Anyone with its link can open it', 'It is no longer exposed', MASKED);

  await openTab('Open the profile');
  await shows('File events', 'All Files/Work', MASKED);
  await expect(page.getByRole('region', { name: 'Exposure' }).getByLabel('Public')).toHaveText('0');
  await openTab('Permissions');
  await shows('dana@acme.example', 'Set link access');
  await expect(main).not.toContainText('Anyone with the link');
  await openTab('File events');
  await shows('Made a shared link');
  await openTab('History');
  await shows('Card numbers and a public link', 'anyone with the link');
  await openTab('Box');
  await shows('Last changed by');
  await openScreen(page, 'Files');
  await shows('Agenda.txt', NAME);
  await openScreen(page, 'Audit log');
  await shows('Audit log', 'anyone with the link');
  await page.goto(`${appPage}/log`);
  await shows('Log');

  // What the pages were sent holds more than they draw.
  const api = await apiOf(page, ownPortal.url);
  const answers = await Promise.all([...routesRead, 'audit', 'apps/box2/log'].map((route) => api(route)));
  expect(answers.join()).toContain(MASKED);
  for (const answer of answers) expect(answer).not.toMatch(FULL_NUMBER);
  for (const type of ['file', 'event', 'file_event']) {
    const exported = await exportAll(api, type);
    expect(exported).toContain(NAME);
    expect(exported).not.toMatch(FULL_NUMBER);
  }
  expect(ownPortal.output).not.toMatch(FULL_NUMBER);
  expect(ownPortal.output).not.toContain(APP.client_secret);
  expect(box.service.faults).toEqual([]);
});
