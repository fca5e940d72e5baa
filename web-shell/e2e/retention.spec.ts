import { expect, test } from './support/fixtures';

test('a shorter retention period is saved only after its effect is confirmed', async ({ page, tenant }) => {
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  await page.goto(new URL(`/t/${tenant.name}/settings/retention`, page.url()).href);

  await page.getByLabel('Content').fill('90');
  await page.getByLabel('Metadata').fill('30');
  await press('Save changes');
  await expect(page.getByRole('alert')).toContainText('longer than its metadata');

  await page.getByLabel('Metadata').fill('365');
  await press('Save changes');
  await expect(page.getByRole('dialog')).toContainText('Nothing is due yet');
  await press('Shorten retention');
  await expect(page.getByText('Saved.')).toBeVisible();

  await page.reload();
  await expect(page.getByLabel('Content')).toHaveValue('90');
  await page.getByLabel('Metadata').fill('');
  await press('Save changes');
  await expect(page.getByText('Saved.')).toBeVisible();
});
