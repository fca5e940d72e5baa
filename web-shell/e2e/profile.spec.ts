import { expect, signIn, signOut, test } from './support/fixtures';
import { uploadAndOpen } from './support/mail';

const DECEPTIVE = {
  subject: 'Confirm your account',
  html: '<a href="https://collect.example/login">https://www.paypal.com/signin</a>',
};

test('sign in, upload a message, open its profile and see the federated panel', async ({ page, tenant }) => {
  await signOut(page);
  await signIn(page, tenant.admin, 'not the password');
  await expect(page.getByRole('alert')).toBeVisible();
  await signIn(page, tenant.admin);
  await page.getByRole('link', { name: 'Emails', exact: true }).click();

  await uploadAndOpen(page, DECEPTIVE);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(DECEPTIVE.subject);
  await expect(page.getByRole('region', { name: 'Recipients' })).toContainText('sam@inbox.example');
  const comparison = page.getByRole('group', { name: 'Claimed and actual' });
  await expect(comparison.locator('mark')).toHaveText([/paypal\.com/, 'collect.example']);
  await expect(comparison.getByRole('link')).toHaveCount(0);

  await page.getByRole('button', { name: 'Rescan' }).click();
  await expect(page.getByText(/\d earlier result/)).toBeVisible();
});

for (const [failure, script] of [
  ['is no panel package', ''],
  ['needs a later panel API', 'registerPosternPanels(2)({})'],
  [
    'throws as it draws',
    'registerPosternPanels(1)({ init() {}, get: async () => () => ({ default() { throw new Error("broken panel") } }) })',
  ],
]) {
  test(`the findings are still shown when the remote ${failure}`, async ({ page, tenant, complaints }) => {
    await page.route('**/remoteEntry.js', (route) => route.fulfill({ contentType: 'text/javascript', body: script }));
    await uploadAndOpen(page, { ...DECEPTIVE, to: tenant.admin });
    const details = page.getByRole('region', { name: 'Scan details' });
    await expect(details).toContainText('plain view');
    await expect(details).toContainText('https://collect.example/login');
    complaints.splice(0, Infinity, ...complaints.filter((text) => !text.includes('broken panel')));
  });
}

test('hostile mail stays inert: its text is text, and its preview loads nothing', async ({ page, portal, tenant }) => {
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  const beacon = `${portal.url}/beacon`;
  await uploadAndOpen(page, {
    subject: '<b>Pay</b> \u202efdp.exe',
    to: tenant.admin,
    html: `<link rel=stylesheet href="${beacon}"><style>@import "${beacon}";</style><script src="${beacon}"></script>
      <p style="background:url(${beacon})">Visible words</p><img src="${beacon}"><iframe src="${beacon}"></iframe>
      <a href="${beacon}">A link</a>`,
  });
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('<b>Pay</b> U+202Efdp.exe');

  await page.getByRole('link', { name: 'Body' }).click();
  const frame = page.getByTitle('Message body');
  await expect(frame).toHaveAttribute('sandbox', '');
  await expect(frame.contentFrame().getByText('Visible words')).toBeVisible();
  await expect(frame.contentFrame().locator('[href], [src], script')).toHaveCount(0);

  await page.getByRole('link', { name: 'Headers' }).click();
  await expect(page.getByRole('region', { name: 'Headers' })).toContainText('MIME-Version');
  expect(requests.filter((url) => url.includes('beacon') || !url.startsWith(portal.url))).toEqual([]);
});

test('a profile opens by its Message-ID, and by a shared link when signed out', async ({ page, portal, tenant }) => {
  await uploadAndOpen(page, { subject: 'Lunch' });
  const profile = page.url();
  const id = await page.getByRole('region', { name: 'Details', exact: true }).getByText('@mail.example').innerText();
  await page.goto(`${portal.url}/t/${tenant.name}/find?id=${encodeURIComponent(`<${id}>`)}`);
  await expect(page).toHaveURL(profile);

  await page.getByRole('button', { name: 'Share' }).click();
  await page.getByRole('button', { name: 'Create link' }).click();
  const link = await page.getByRole('textbox', { name: 'shared link' }).inputValue();
  await page.getByRole('button', { name: 'Done' }).click();
  await signOut(page);

  await page.goto(link);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Lunch');
  await page.goto(link.slice(0, -4));
  await expect(page.getByText('This link does not work')).toBeVisible();

  await page.goto(profile);
  await signIn(page, tenant.admin);
  await expect(page).toHaveURL(profile);
});

test('a failed download check is retried three times, and failed links say why', async ({ page, tenant }) => {
  const refusal = { status: 429, json: { code: 'busy', detail: 'Too busy.' } };
  let checks = 0;
  await page.route(/\/sec_match_file\//, (route) => {
    checks++;
    return route.fulfill(refusal);
  });
  await page.route(/\/get_sp_link_bulk/, (route) => route.fulfill(refusal));
  await uploadAndOpen(page, { ...DECEPTIVE, to: tenant.admin });
  await page.getByRole('link', { name: 'Links' }).click();
  await expect(page.getByRole('region', { name: 'Links' }).getByRole('alert')).toContainText('Too busy.');

  await page.getByRole('button', { name: 'Download', exact: true }).click();
  await expect(page.getByRole('dialog', { name: 'Nothing was downloaded' })).toContainText('Too busy.');
  expect(checks).toBe(1 + 3);
});
