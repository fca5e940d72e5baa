import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { matchPath } from 'react-router';
import { OPERATOR_SCREENS, TENANT_SCREENS } from '../src/app/screens';
import { createAccount, expect, test as base } from './support/fixtures';
import { Inspector } from './support/inspector';
import { Portal } from './support/portal';
import { sendMail } from './support/smtp';
import { startSmtpSink } from './support/smtp-sink';

const LAPTOP = { width: 1366, height: 768 };
const PHONE = { width: 375, height: 740 };
const SCREENS = [
  ...TENANT_SCREENS.map(({ path }) => `/t/sample/${path}`),
  ...OPERATOR_SCREENS.map(({ path }) => `/operator/${path}`),
  '/account',
];
/** Between them, these use every colour of the theme. */
const ALSO_DARK = /sample\/(events|emails|dashboards\/main|apps)(\/:id.*)?$/;
const ZIP = new URL('../../plugins/engines/unpack/tests/cases/files/aes.zip', import.meta.url);

const test = base.extend<{ sample: Portal }>({
  sample: async ({ page }, use) => {
    base.setTimeout(900_000);
    const portal = await Portal.start('--sample', '--smtp', '127.0.0.1:0');
    await expect.poll(() => portal.output).toContain('/setup#');
    await use(portal);
    await page.close();
    await portal.stop();
  },
});

const linksIn = (page: Page, selector: string) =>
  page.locator(selector).evaluateAll((links) => links.map((link) => (link as HTMLAnchorElement).href));

async function inspectTabs(page: Page, inspector: Inspector, name: string) {
  const tabs = page.getByRole('navigation', { name: /^Parts of/ }).getByRole('link');
  for (const tab of (await tabs.all()).slice(1)) {
    await tab.click();
    await expect(tab).toHaveAttribute('aria-current', 'page');
    await inspector.inspect(`${name} ${await tab.innerText()}`);
  }
}

/** A screen with a parameter is opened by the first link to it, so the sample must lead to each of them. */
async function inspectScreens(page: Page, inspector: Inspector, origin: string) {
  const [waiting, links] = [new Set(SCREENS), new Set<string>()];
  const leadsTo = (screen: string, link: string) => {
    const { pathname } = new URL(link);
    return link.startsWith(origin) && !SCREENS.includes(pathname) && matchPath(screen, pathname);
  };
  // A screen without a link yet waits for the next round.
  for (let before = Infinity; waiting.size < before;) {
    before = waiting.size;
    for (const screen of waiting) {
      const url = screen.includes(':') ? [...links].find((link) => leadsTo(screen, link)) : origin + screen;
      if (!url) continue;
      waiting.delete(screen);
      await inspector.open(url, screen);
      if (ALSO_DARK.test(screen)) await inspector.inspectDark(screen);
      for (const link of await linksIn(page, 'main a[href]')) links.add(link);
      if (screen.endsWith(':tab?')) await inspectTabs(page, inspector, screen);
    }
  }
  expect.soft([...waiting], 'screens that no link leads to').toEqual([]);
}

async function post<Reply>(page: Page, tenant: string, path: string, data: object) {
  const api = new URL('/api/v1', page.url()).href;
  const session = (await (await page.request.get(`${api}/auth/session`)).json()) as { csrf_token: string };
  const headers = { 'X-CSRF-Token': session.csrf_token, 'X-Postern-Tenant': tenant };
  const reply = await page.request.post(api + path, { data, headers });
  expect(reply.ok(), await reply.text()).toBe(true);
  return (await reply.json()) as Reply;
}

/** Sends mail through the gateway, and gives the portal's links in what arrives. */
async function linksOfAlteredMail(page: Page, portal: Portal) {
  const nextHop = await startSmtpSink();
  const flags = ['--domain', 'acme.example', '--admin', 'a@acme.example', '--next-hop', `127.0.0.1:${nextHop.port}`];
  await portal.run('tenant', 'create', 'acme', ...flags);
  const safeguards = { rewrites_links: true, asks_for_passwords: true };
  const policy = { app_id: 'smtp_gateway', name: 'Everyone', mode: 'protect', rules: [], safeguards };
  await post(page, 'acme', '/protection/policies', policy);
  const port = Number(/Accepting mail on [\d.]+:(\d+)/.exec(portal.output)?.[1]);
  async function linkIn(subject: string, rest: string) {
    const raw = `From: robin@partner.example\r\nSubject: ${subject}\r\n${rest}\r\n`;
    await sendMail(port, 'robin@partner.example', ['dana@acme.example'], raw);
    const { links } = await nextHop.waitFor((mail) => mail.subject === subject);
    expect(links.map((link) => new URL(link).origin)).toEqual([portal.url]);
    return links.join();
  }
  const click = await linkIn('Prices', `\r\nhttps://tea.example/${'price-list-'.repeat(9)}`);
  const zip = readFileSync(ZIP, 'base64').replace(/.{76}(?=.)/g, '$&\r\n');
  const part = `Content-Type: application/zip; name=papers.zip\r\nContent-Transfer-Encoding: base64\r\n\r\n${zip}`;
  const parts = `--b\r\nContent-Type: text/plain\r\n\r\nHere.\r\n--b\r\n${part}\r\n--b--`;
  const password = await linkIn('Papers', `Content-Type: multipart/mixed; boundary=b\r\n\r\n${parts}`);
  nextHop.stop();
  const block = { exception_type: 'block-domain', list: 'block-list', exception_str: 'tea.example' };
  await post(page, 'acme', '/tools/avanan_url/exceptions', block);
  // The browser opens it only once it is known to lead nowhere.
  expect((await fetch(click, { redirect: 'manual' })).status).toBe(403);
  return { 'blocked link': click, 'attachment password': password };
}

test('every screen passes axe and fits its window', async ({ page, browser, sample }) => {
  const inspector = new Inspector(page);
  await page.setViewportSize(LAPTOP);
  await inspector.open(`${sample.url}/sign-in`, 'sign-in');
  await inspector.open(sample.setupLink(sample.output), 'set-up');
  await createAccount(page, sample.setupLink(sample.output), 'operator@host.example');
  const webhook = { name: 'SIEM', url: 'https://siem.example/postern', is_enabled: false };
  await post(page, 'sample', '/webhooks', webhook);
  await inspectScreens(page, inspector, sample.url);
  // A drive's file has tabs that an attachment lacks.
  await page.goto(`${sample.url}/t/sample/files`);
  await page.getByRole('link', { name: 'Phone orders.csv' }).click();
  await expect(page.getByRole('link', { name: 'Permissions' })).toBeVisible();
  await inspector.inspect('drive file');
  await inspectTabs(page, inspector, 'drive file');

  const phone = await browser.newPage({ viewport: PHONE });
  const visitor = new Inspector(phone);
  const query = { query_entity_type: 'email', columns: [{ db_id: 'entity_id' }], size: 1 };
  const { rows } = await post<{ rows: { entity_id: string }[] }>(page, 'sample', '/query/execute', query);
  const shared = await post<{ link: string }>(page, 'sample', `/entity/email/${rows[0]?.entity_id}/link`, {});
  const pages = {
    ...(await linksOfAlteredMail(page, sample)),
    'shared email': `${sample.url}/shared/${shared.link}`,
    'used portal link': `${sample.url}/portal#unknown`,
    'portal entrance': `${sample.url}/portal`,
  };
  for (const [name, url] of Object.entries(pages)) await visitor.open(url, `phone ${name}`);

  const marcus = { email: 'marcus.oyelaran@fernhollow.example', role_id: 'end_user' };
  const invitation = await post<{ setup_url: string }>(page, 'sample', '/invitations', marcus);
  await createAccount(phone, invitation.setup_url);
  await expect(phone.getByRole('article').first()).toBeVisible();
  await visitor.inspect('phone held mail');
  await visitor.inspectDark('phone held mail');
  await phone.close();
});
