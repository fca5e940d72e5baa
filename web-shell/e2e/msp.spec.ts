import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createAccount, expect, test } from './support/fixtures';
import { Inspector } from './support/inspector';
import { Portal } from './support/portal';

test('the operator hands tenants to an MSP, whose technician triages them in one queue', async ({ page, browser }) => {
  const [portal, folder] = await Promise.all([Portal.start(), mkdtemp(path.join(tmpdir(), 'postern-mail-'))]);
  const boss = await browser.newPage();
  const inspector = new Inspector(boss);
  try {
    const create = (name: string) =>
      portal.run('tenant', 'create', name, '--domain', `${name}.example`, '--admin', `admin@${name}.example`);
    const invitation = await create('keep');
    await create('acme');
    await create('globex');
    await portal.run('tenant', 'set', 'keep', '--msp', 'true');
    await portal.run('tenant', 'set', 'globex', '--managed-by', 'keep');

    await createAccount(page, portal.setupLink(await portal.run('operator', 'create', 'op@host.example')));
    await page.goto(`${portal.url}/operator/tenants`);
    await page.getByRole('link', { name: 'acme' }).click();
    await page.getByRole('link', { name: 'Plan', exact: true }).click();
    await page.getByLabel('Mode').selectOption('poc');
    await page.getByLabel('Days left').fill('5');
    await page.getByLabel('Managed by').selectOption('keep');
    await page.getByRole('button', { name: 'Save changes' }).click();
    await expect(page.getByText('Saved.')).toBeVisible();

    await createAccount(boss, portal.setupLink(invitation));
    await expect(boss.getByRole('heading', { name: 'Shared queue' })).toBeVisible();
    await boss.getByRole('link', { name: 'Technicians' }).click();
    await boss.getByRole('button', { name: 'Change the tenants of admin@keep.example' }).click();
    await boss.getByRole('dialog').getByRole('button', { name: 'Analyst' }).click();
    await boss.getByRole('button', { name: 'Save' }).click();
    await expect(boss.getByText('Analyst in acme, globex')).toBeVisible();
    await inspector.inspect('MSP technicians');
    await boss.getByRole('link', { name: 'Shared block list' }).click();
    await boss.getByRole('button', { name: 'Add entries' }).click();
    await boss.getByLabel('Values').fill('eve@outside.example');
    await boss.getByRole('button', { name: 'Block', exact: true }).click();
    await expect(boss.getByRole('table')).toContainText('eve@outside.example');
    await inspector.inspect('MSP block list');

    for (const name of ['acme', 'globex']) {
      const file = path.join(folder, `${name}.eml`);
      await writeFile(
        file,
        `From: eve@outside.example\r\nTo: a@${name}.example\r\nSubject: For ${name}\r\n\r\nHi.\r\n`,
      );
      await portal.run('import', file, '--tenant', name, '--offline');
    }
    await boss.getByRole('link', { name: 'Shared queue' }).click();
    await expect(boss.getByRole('link', { name: /^For / })).toHaveCount(2);
    await inspector.inspect('MSP queue');
    await boss.getByLabel('Select all on this page').check();
    await boss.getByRole('button', { name: 'Dismiss' }).click();
    await expect(boss.getByText('2 events marked “Dismissed”.')).toBeVisible();
    await boss.getByRole('button', { name: 'Undo' }).click();
    await boss.getByRole('link', { name: 'For acme' }).click();
    await expect(boss).toHaveURL(/\/t\/acme\/events\//);
    await expect(boss.getByRole('note')).toContainText('The trial ends in 5 days');

    const dialog = page.getByRole('dialog');
    await page.getByRole('navigation', { name: 'Parts of the tenant' }).getByText('Overview').click();
    await page.getByRole('button', { name: 'Suspend' }).click();
    await dialog.getByLabel('Reason').fill('Contract ended');
    await dialog.getByRole('button', { name: 'Suspend' }).click();
    await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
    await boss.reload();
    await expect(boss.getByText('acme is suspended: Contract ended.')).toBeVisible();

    await page.getByRole('button', { name: 'Delete' }).click();
    await dialog.getByLabel('Type acme to confirm').fill('acme');
    await dialog.getByRole('button', { name: 'Delete tenant' }).click();
    await expect(page.getByText('2 tenants')).toBeVisible();
  } finally {
    await boss.close();
    await Promise.all([portal.stop(), rm(folder, { recursive: true })]);
  }
});
