import type { Page } from '@playwright/test';
import { createHmac } from 'node:crypto';
import { test as base, createAccount, expect, PASSWORD, signIn, signOut } from './support/fixtures';
import { CLIENT, startIdentityProvider } from './support/identity-provider';
import { Portal } from './support/portal';
import { startSmtpSink } from './support/smtp-sink';

const ADMIN = 'first@acme.example';
const NEW_PASSWORD = 'another long passphrase';

type Company = { portal: Portal; relay: Awaited<ReturnType<typeof startSmtpSink>>; issuer: string };

/** A portal of its own, since it gets a relay and leave to reach loopback. Acme's admin is signed in. */
const test = base.extend<{ company: Company }>({
  company: async ({ page, request }, use) => {
    const [portal, relay] = [await Portal.start(), await startSmtpSink()];
    const created = await portal.run('tenant', 'create', 'acme', '--domain', 'acme.example', '--admin', ADMIN);
    let headers = {};
    async function call(method: string, path: string, data?: unknown) {
      const reply = await request.fetch(`${portal.url}/api/v1${path}`, { method, data, headers });
      expect(reply.ok(), await reply.text()).toBe(true);
      return JSON.parse((await reply.text()) || '{}') as Record<string, string>;
    }
    const token = portal.setupLink(await portal.run('operator', 'create', 'op@host.example')).split('#')[1];
    const session = await call('POST', '/auth/invitation/accept', { token, password: PASSWORD });
    headers = { 'X-CSRF-Token': session.csrf_token, 'X-Postern-Tenant': 'acme' };
    const deployment = await call('GET', '/operator/deployment');
    await call('PUT', '/operator/deployment', { ...deployment, private_addresses: ['127.0.0.1'] });
    const from = 'postern@host.example';
    await call('PUT', '/operator/relay', { host: '127.0.0.1', port: relay.port, security: 'none', from });
    const provider = await startIdentityProvider(String((await call('GET', '/sign-in-settings')).redirect_uri));
    await createAccount(page, portal.setupLink(created));
    await use({ portal, relay, issuer: provider.issuer });
    await page.close();
    provider.stop();
    relay.stop();
    await portal.stop();
  },
});

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const follow = (page: Page, name: string) => page.getByRole('link', { name, exact: true }).click();

/** RFC 6238, as an app would do it with the key that it was shown. */
function codeOf(key: string) {
  const bits = key.replace(/./g, (digit) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(digit).toString(2).padStart(5, '0'),
  );
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000)));
  const secret = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)));
  const mac = createHmac('sha1', secret).update(step).digest();
  return String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

test('two-step sign-in, a forgotten password and single sign-on', async ({ page, context, company }) => {
  const { portal, relay, issuer } = company;
  const signedInAs = (email: string) => expect(page.getByRole('button', { name: `Account: ${email}` })).toBeVisible();
  let recoveryCodes: string[] = [];

  await test.step('the tenant requires an app, and its admin sets one up', async () => {
    await follow(page, 'Sign-in');
    await page.getByLabel('Require two-step sign-in').check();
    await press(page, 'Save changes');
    await expect(page.getByText('One more step to open acme')).toBeVisible();
    await follow(page, 'Set up two-step sign-in');
    await press(page, 'Set up');
    await page.getByRole('dialog').getByLabel('Your password').fill(PASSWORD);
    await press(page, 'Continue');
    await expect(page.getByRole('img', { name: 'QR code' }).locator('path')).toBeVisible();
    const key = await page.getByRole('textbox', { name: 'key' }).inputValue();
    await page.getByRole('textbox', { name: 'Code' }).fill(codeOf(key));
    await press(page, 'Turn on');
    const listed = page.getByRole('list', { name: 'Recovery codes' }).getByRole('listitem');
    await expect(listed).toHaveCount(10);
    recoveryCodes = await listed.allInnerTexts();
    await press(page, 'Done');
    await expect(page.getByText('Recovery codes left: 10')).toBeVisible();
    await press(page, 'Sign out everywhere');
    await expect(page.getByRole('heading', { name: 'Sign in', exact: true })).toBeVisible();
    await signIn(page, ADMIN);
    await page.getByLabel('Code').fill(String(recoveryCodes.pop()));
    await press(page, 'Sign in');
    await signedInAs(ADMIN);
  });

  await test.step('a mailed link still takes a code', async () => {
    await signOut(page);
    await follow(page, 'Forgot your password?');
    await expect(page.getByRole('heading', { name: 'Reset your password' })).toBeVisible();
    await page.getByLabel('Email').fill(ADMIN);
    await press(page, 'Send a link');
    await page.goto(String((await relay.waitFor(({ subject }) => subject === 'Reset your password')).links[0]));
    await page.getByLabel('New password').fill(NEW_PASSWORD);
    await page.getByLabel('Code').fill(String(recoveryCodes.pop()));
    await press(page, 'Set password');
    await signedInAs(ADMIN);
  });

  await test.step('the admin names a provider, and invites someone', async () => {
    await follow(page, 'Sign-in');
    await page.getByLabel('Issuer').fill(issuer);
    await page.getByLabel('Client id').fill(CLIENT.client_id);
    await page.getByLabel('Client secret').fill('mistyped');
    await page.getByLabel('Allowed email domains').fill('acme.example');
    await press(page, 'Test');
    await expect(page.getByRole('alert')).toContainText('refuses the client id or the secret');
    await page.getByLabel('Client secret').fill(CLIENT.client_secret);
    await press(page, 'Test');
    await expect(page.getByText('does not refuse the client')).toBeVisible();
    await press(page, 'Save provider');
    await expect(page.getByText('The provider is saved.')).toBeVisible();
    await follow(page, 'Members');
    await press(page, 'Invite');
    await page.getByRole('dialog').getByLabel('Email').fill('sam@acme.example');
    await press(page, 'Create invitation');
    await press(page, 'Done');
    await press(page, 'Resend to sam@acme.example');
    await press(page, 'Resend');
    const link = await page.getByRole('textbox', { name: 'set-up link' }).inputValue();
    await relay.waitFor(({ to, links }) => to.includes('sam@acme.example') && links.includes(link));
    await press(page, 'Done');
    await signOut(page);
    await page.goto(link);
  });

  await test.step('the provider signs in who is invited, and nobody else', async () => {
    async function logInAs(user: string) {
      await context.clearCookies();
      await press(page, 'Continue');
      await page.getByLabel('User').fill(user);
      await press(page, 'Log in');
    }
    await follow(page, 'Join with single sign-on instead');
    await logInAs('stranger@acme.example');
    await expect(page.getByRole('alert')).toContainText('not a member');
    await page.getByLabel('Work email').fill('sam@acme.example');
    await logInAs('sam@acme.example');
    await signedInAs('sam@acme.example');
    await expect(page).toHaveURL(/\/t\/acme\/events/);
  });

  await test.step('the command line rescues an account without its app', async () => {
    await page.goto((await portal.run('account', 'reset', ADMIN, '--totp')).trim());
    await page.getByLabel('New password').fill(PASSWORD);
    await press(page, 'Set password');
    await signedInAs(ADMIN);
    await expect(page.getByText('One more step to open acme')).toBeVisible();
  });
});
