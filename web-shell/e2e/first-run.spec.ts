import { createAccount, expect, test } from './support/fixtures';
import { Portal } from './support/portal';

test('the first account is the operator, whom the checklist leads from the sample to a real tenant', async ({
  page,
}) => {
  const portal = await Portal.start('--sample');
  try {
    await expect.poll(() => portal.output).toContain('/setup#');
    const link = portal.setupLink(portal.output);
    await createAccount(page, link, 'operator@acme.example');

    await page.getByRole('link', { name: 'Look around the sample tenant' }).click();
    await expect(page.getByRole('note')).toContainText('Sample tenant');
    await expect(page.getByRole('table').getByText('Phishing').first()).toBeVisible();
    await page.getByRole('link', { name: 'Get started' }).click();

    const dialog = page.getByRole('dialog');
    await page.getByRole('button', { name: 'Create tenant' }).click();
    await dialog.getByLabel('Name').fill('Ακμή & Co');
    await dialog.getByLabel('Mail domains').fill('acme.example');
    await dialog.getByRole('button', { name: 'Create tenant' }).click();

    await page.getByRole('button', { name: 'Invite analyst' }).click();
    await dialog.getByLabel('Email').fill('analyst@acme.example');
    await expect(dialog.getByLabel('Role')).toHaveValue('analyst');
    await dialog.getByRole('button', { name: 'Create invitation' }).click();
    const invitation = await dialog.getByRole('textbox', { name: 'set-up link' }).inputValue();
    await dialog.getByRole('button', { name: 'Done' }).click();

    await page.getByRole('button', { name: 'Delete sample' }).click();
    await dialog.getByRole('button', { name: 'Delete tenant' }).click();
    await expect(page.getByText('All set.')).toBeVisible();

    await page.goto(link);
    await expect(page.getByRole('heading', { name: 'This link no longer works' })).toBeVisible();

    await createAccount(page, invitation);
    await expect(page.getByText('Nothing needs your attention')).toBeVisible();
    await expect(page.getByRole('navigation', { name: 'Main' }).getByRole('link')).toHaveText([
      'Events',
      'Dashboards',
      'Emails',
      'Restore requests',
      'Files',
      'Chat messages',
      'Queries',
      'Login heat map',
      'Tasks',
      'Reports',
      'Quarantine',
      'Policies',
      'Exceptions',
      'Overview',
      'App Store',
      'Security Stack',
      'Gateway',
      'Directory',
      'Plan and training',
    ]);
    await page.goto(`${portal.url}/t/${encodeURIComponent('Ακμή & Co')}/settings/members`);
    await expect(page.getByText('You cannot open this page')).toBeVisible();
  } finally {
    await page.close();
    await portal.stop();
  }
});
