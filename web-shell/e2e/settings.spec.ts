import { createAccount, expect, PASSWORD, signIn, signOut, test } from './support/fixtures';

test('an admin changes the brand, the directory and tokens, and the audit log shows it', async ({ page, tenant }) => {
  const open = (name: string) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const dialog = page.getByRole('dialog');

  await open('Organisation');
  await page.getByLabel('Product name').fill('Mailguard');
  await page.getByLabel('Accent colour').fill('#0f766e');
  await press('Save changes');
  await expect(page).toHaveTitle('Organisation · Mailguard');
  await expect(page.locator('html')).toHaveCSS('--accent', '#0f766e');

  await open('Directory');
  await press('Add');
  await dialog.getByLabel('Name').fill('Dana Reed');
  await dialog.getByLabel('Email').fill(`dana@${tenant.name}.example`);
  await dialog.getByLabel('Aliases').fill(`ceo@${tenant.name}.example`);
  await press('Save');
  await expect(page.getByRole('row', { name: 'Dana Reed' })).toContainText('ceo@');

  await open('API tokens');
  await press('New token');
  await dialog.getByLabel('Name').fill('Nightly export');
  await press('Create token');
  await expect(dialog.getByRole('textbox', { name: 'API token' })).not.toBeEmpty();
  await press('Done');
  await press('Revoke Nightly export');
  await press('Revoke');
  await expect(dialog).toBeHidden();
  await expect(page.getByRole('row', { name: 'Nightly export' })).toBeHidden();

  await open('Audit log');
  await expect(page.getByRole('row', { name: 'Token revoked' })).toContainText(tenant.admin);
});

test('an end user lands on their held mail, and can change their password', async ({ page, tenant }) => {
  const email = `pat@${tenant.name}.example`;
  await page.getByRole('link', { name: 'Members' }).click();
  await page.getByRole('button', { name: 'Invite' }).click();
  await page.getByRole('dialog').getByLabel('Email').fill(email);
  await page.getByRole('dialog').getByLabel('Role').selectOption('End user');
  await page.getByRole('button', { name: 'Create invitation' }).click();
  await createAccount(page, await page.getByRole('textbox', { name: 'set-up link' }).inputValue());
  await expect(page.getByText('Nothing is held for you')).toBeVisible();

  await page.getByRole('link', { name: 'Account' }).click();
  await page.getByLabel('Current password').fill(PASSWORD);
  await page.getByLabel('New password').fill('another long passphrase');
  await page.getByRole('button', { name: 'Change password' }).click();
  await expect(page.getByText('Your password is changed.')).toBeVisible();
  await signOut(page);
  await signIn(page, email, 'another long passphrase');
  await expect(page.getByText('Nothing is held for you')).toBeVisible();
});

test('trusted servers and features outlast a later save', async ({ page, portal, tenant }) => {
  async function saveAndReload() {
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(page.getByText('Saved.')).toBeVisible();
    await page.reload();
  }
  await page.goto(`${portal.url}/t/${tenant.name}/settings/features`);
  await page.getByLabel('Accept SHA-256').uncheck();
  await saveAndReload();
  await page.getByRole('link', { name: 'Organisation' }).click();
  await page.getByLabel('Host names').fill('mx.acme.example');
  await saveAndReload();
  await saveAndReload();
  await expect(page.getByLabel('Host names')).toHaveValue('mx.acme.example');
  await page.getByRole('link', { name: 'Features' }).click();
  await expect(page.getByLabel('Accept SHA-256')).not.toBeChecked();
});
