import type { Page } from '@playwright/test';
import { expect, test } from './support/fixtures';

const LEEDS = '192.0.2.1;Leeds;GB;53,8;-1,55';
const SINGAPORE = '198.51.100.1;Singapore;SG;1,29;103,85';

async function choose(page: Page, service: string, content: string) {
  await page.getByRole('link', { name: 'Login heat map' }).click();
  await page.getByRole('button', { name: 'Import sign-ins' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Service').selectOption({ label: service });
  await dialog
    .getByLabel('Export')
    .setInputFiles({ name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from(content) });
  return dialog;
}

async function upload(page: Page, service: string, content: string) {
  const dialog = await choose(page, service, content);
  await dialog.getByRole('button', { name: 'Import' }).click();
  await dialog.getByRole('button', { name: 'Done' }).click();
}

const table = (...rows: string[]) => ['time;user;result;ip;city;country;lat;lon', ...rows].join('\n');

test('a mapped CSV reaches the map, and a click there leads to its rows', async ({ page, tenant }) => {
  const rows = Array.from(
    { length: 12 },
    (_, at) => `3/4/2026 8:${10 + at};user${at}@${tenant.name}.example;ok;${LEEDS}`,
  );
  const others = [`3/4/2026 9:00;user0@${tenant.name}.example;failed;${LEEDS}`, '3/4/2026 9:00;lee;ok;203.0.113.1;;;;'];
  const dialog = await choose(page, 'Another service', table(...rows, ...others).replace('user', 'Konto'));
  await expect(dialog.getByText('Say which column holds the user.')).toBeVisible();
  await dialog.getByLabel('User', { exact: true }).selectOption('Konto');
  await expect(dialog.getByText('could be 2026-04-03 or 2026-03-04')).toBeVisible();
  await dialog.getByLabel('Order in dates').selectOption('Month first');
  await expect(dialog.getByText('13 successful and 1 failed login.')).toBeVisible();
  await dialog.getByRole('button', { name: 'Import' }).click();
  await expect(dialog.getByText('14 added, 0 already there.')).toBeVisible();
  await dialog.getByRole('button', { name: 'Done' }).click();

  await expect(page.getByText('postern geoip install')).toBeVisible();
  await expect(page.getByRole('group', { name: 'Legend' })).toContainText('1 login of unknown location');
  // The map has opened on its only place, which is therefore in the middle.
  const map = page.getByRole('img', { name: 'World map of 1 place' });
  await map.hover();
  await expect(page.getByRole('tooltip')).toContainText('Leeds, United Kingdom');
  await map.click();
  const place = page.getByRole('region', { name: 'Leeds, United Kingdom' });
  await expect(place).toContainText('12 logins by 12 users');
  await expect(place.getByRole('row')).toHaveCount(1 + 10);
  await place.getByRole('button', { name: 'Show all 12' }).click();
  await expect(place.getByRole('row')).toHaveCount(1 + 12);

  await place.getByRole('link', { name: 'Open the logins' }).click();
  await expect(page.getByRole('row').filter({ hasText: 'Leeds' })).toHaveCount(12);
  await expect(page.getByRole('row').filter({ hasText: '203.0.113.1' })).toHaveCount(0);
  await page.goBack();
  await place.getByRole('link', { name: /^user0@/ }).click();
  await expect(page.getByRole('row').filter({ hasText: '192.0.2.1' })).toHaveCount(1);

  await page.goBack();
  await expect(page.getByLabel('Logins', { exact: true })).toContainText('All successful login events');
  await page.getByLabel('Logins', { exact: true }).selectOption('All failed login events');
  await expect(page.getByRole('group', { name: 'Legend' })).toContainText('1 failed');
  await page.getByLabel('Period').selectOption('Last 24 hours');
  await expect(page.getByText('No logins match')).toBeVisible();
});

test('one app’s failure leaves the others drawn', async ({ page, tenant }) => {
  const entra = `Date (UTC),Request ID,Username,Status\n2026-03-04T08:00:00Z,1,${tenant.admin},Success`;
  await upload(page, 'Office 365', entra);
  await upload(page, 'Another service', table(`2026-03-04 08:10;dana;ok;${LEEDS}`));
  const failing = /get_cache_query.*office365_emails/;
  await page.route(failing, (route) => route.fulfill({ status: 429, json: { code: 'busy', detail: 'Too busy.' } }));
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('Office 365: the successful logins could not be loaded.');
  await expect(page.getByRole('img', { name: 'World map of 1 place' })).toBeVisible();
  await page.unroute(failing);
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('group', { name: 'Legend' })).toContainText('2 successful');
  await expect(page.getByLabel('Logins', { exact: true })).toContainText('Office 365 login events');
});

test('an impossible journey shows both logins, and leads to the user’s timeline', async ({ page, tenant }) => {
  const dana = `dana@${tenant.name}.example`;
  await page.getByRole('link', { name: 'Directory' }).click();
  await page.getByRole('button', { name: 'Import' }).click();
  const dialog = page.getByRole('dialog');
  const staff = { name: 'staff.csv', mimeType: 'text/csv', buffer: Buffer.from(`Name,Email\nDana,${dana}`) };
  await dialog.getByLabel('CSV file').setInputFiles(staff);
  await expect(dialog.getByText('1 to add')).toBeVisible();
  await dialog.getByRole('button', { name: 'Import' }).click();
  await dialog.getByRole('button', { name: 'Done' }).click();
  const journey = table(`2026-03-04 08:40;${dana};ok;${SINGAPORE}`, `2026-03-04 08:10;${dana};ok;${LEEDS}`);
  await upload(page, 'Another service', journey);

  await page.getByRole('link', { name: 'Events', exact: true }).click();
  await page.getByRole('link', { name: `Impossible travel by ${dana}` }).click();
  const evidence = page.getByRole('region', { name: 'Anomaly detection' });
  await expect(evidence.getByRole('list', { name: 'Logins' }).getByRole('listitem')).toContainText([
    'Leeds',
    'Singapore',
  ]);
  await expect(evidence).toContainText(/10,894 km.*30 min.*21,787 km\/h/);

  await evidence.getByRole('link', { name: 'Open the user' }).click();
  const timeline = page.getByRole('region', { name: 'Timeline' });
  await expect(timeline.getByRole('listitem')).toContainText(['Impossible travel', 'Singapore, SG', 'Leeds, GB']);
  await page.goBack();
  await evidence.getByRole('link', { name: 'Exceptions' }).click();
  await page.getByRole('button', { name: 'Add exception' }).click();
  await dialog.getByLabel('IP address or range').fill('198.51.100.9/24');
  await dialog.getByRole('button', { name: 'Add' }).click();
  await expect(page.getByRole('row', { name: /198\.51\.100\.0\/24/ })).toBeVisible();
});
