import { expect, test } from './support/fixtures';
import { uploadAndOpen } from './support/mail';

test('a redirect gives way to a click whose screen is still loading', async ({ page, portal, tenant }) => {
  const hold = async (pattern: string) => {
    const { promise, resolve } = Promise.withResolvers<undefined>();
    await page.route(pattern, (route) => promise.then(() => route.continue()));
    return () => resolve(undefined);
  };
  await uploadAndOpen(page, { subject: 'Lunch' });
  const answerLookup = await hold('**/entity_identifier');
  await page.goto(`${portal.url}/t/${tenant.name}/find?id=${Buffer.from('Lunch').toString('hex')}@mail.example`);
  const lookingUp = page.getByRole('main').getByRole('status', { name: 'Loading' });
  await expect(page.getByLabel('Message-ID')).toBeVisible();
  await expect(lookingUp).toBeVisible();

  const sendScripts = await hold('**/assets/*.js');
  await page.getByRole('link', { name: 'Policies' }).click();
  answerLookup();
  await expect(lookingUp).toBeHidden();
  sendScripts();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Policies');
});
