import { createAccount, expect, test } from './support/fixtures';

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="4" fill="#b45309"/>
  <script>document.documentElement.setAttribute('data-ran', 'yes')</script></svg>`;

test('an operator makes a brand, and a tenant wears it', async ({ page, portal, tenant, complaints }) => {
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  await page.context().clearCookies();
  await createAccount(page, portal.setupLink(await portal.run('operator', 'create', 'brands@host.example')));

  await page.getByRole('link', { name: 'Brands' }).click();
  await page.getByRole('link', { name: 'New brand' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Amber Gate');
  await page.getByLabel('Logo').setInputFiles({ name: 'a.svg', mimeType: 'image/svg+xml', buffer: Buffer.from(LOGO) });
  await expect(page.getByRole('img', { name: 'In dark mode' }).locator('img')).toBeVisible();
  await page.getByLabel('Accent colour').fill('#b45309');
  await page.getByLabel('Dashboard of all apps').fill('Super Dashboard');
  await page.getByLabel('Label of Anti-phishing').fill('Amber Mail');
  await page.getByLabel('Hide Anomaly detection').check();
  await press('Save changes');

  await press(`Change the brand of ${tenant.name}`);
  await page.getByRole('combobox', { name: 'Brand' }).selectOption('Amber Gate');
  await press('Save changes');
  await expect(page.getByRole('alert')).toContainText(`Anomaly detection in ${tenant.name}`);
  await page.getByLabel('Disable those apps').check();
  await press('Save changes');
  await expect(page.getByText('Saved.')).toBeVisible();

  await page.goto(`${portal.url}/t/${tenant.name}/dashboards/main`);
  await expect(page).toHaveTitle('Super Dashboard · Amber Gate');
  await expect(page.locator('html')).toHaveCSS('--accent', '#b45309');
  await page.getByRole('link', { name: 'Emails', exact: true }).first().click();
  const buffer = Buffer.from(
    'From: robin@partner.example\r\nTo: dana@acme.example\r\nSubject: Lunch\r\n\r\nHello.\r\n',
  );
  await page.locator('input[type=file]').first().setInputFiles({ name: 'a.eml', mimeType: 'message/rfc822', buffer });
  await page.getByRole('link', { name: 'Lunch' }).first().click();
  await page.getByRole('link', { name: 'Troubleshooting' }).click();
  await expect(page.getByRole('row', { name: /Amber Mail.* \d+ ms/ })).toBeVisible({ timeout: 120_000 });

  await page.goto(portal.url + (await page.locator('link[rel=icon]').getAttribute('href')));
  await expect(page.locator('circle')).toBeVisible();
  await expect(page.locator('svg')).not.toHaveAttribute('data-ran');
  expect(complaints.splice(0).join()).toContain('Blocked script execution');
});
