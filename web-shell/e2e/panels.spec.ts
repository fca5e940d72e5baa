import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { FrameLocator, Locator } from '@playwright/test';
import { expect } from './support/fixtures';
import { uploadAndOpen } from './support/mail';
import { enable, openScreen, press, submit, test } from './support/publisher';

const ENGINE = {
  id: 'quill',
  keys: `panels = [
    { slot = "app_page", module = "./Inspector", label = "On its page" },
    { slot = "dashboard_widget", module = "./Inspector", label = "As a widget" },
    { slot = "profile_tab", module = "./Inspector", label = "As a tab" },
    { slot = "scan_details", module = "./Inspector", label = "As evidence", tool = "quill" },
  ]`,
};

async function expectOutcome(panel: Locator | FrameLocator, button: string, outcome: string | RegExp) {
  await panel.getByRole('button', { name: button }).click();
  await expect(panel.locator('output')).toContainText(outcome);
}

async function expectReply(panel: Locator | FrameLocator, route: string, outcome: string | RegExp) {
  await panel.getByLabel('Route').fill(route);
  await expectOutcome(panel, 'Request', outcome);
}

test.beforeEach(async ({ page, ownPortal, publisher }) => {
  await publisher.buildPanel();
  await publisher.publish(ENGINE);
  await publisher.trust();
  await enable(page, ownPortal, 'quill');
});

test('a framed panel reads no cookie, and reaches nothing but its own routes', async ({
  page,
  ownPortal,
  publisher,
  complaints,
}) => {
  await page.context().addCookies([{ name: 'crumb', value: 'readable', url: ownPortal.url }]);
  const framed = page.getByTitle('On its page').contentFrame();
  await expect(framed.getByText('The app is enabled')).toBeVisible();

  const answered: string[] = [];
  page.on('response', (response) => answered.push(new URL(response.url()).pathname));
  await expectOutcome(framed, 'Read cookies', /^Refused: SecurityError.*cookie/);
  await expectOutcome(framed, 'Read storage', /^Refused: SecurityError.*localStorage/);
  await expectOutcome(framed, 'Read the page', /^Refused: SecurityError.*cross-origin/);
  await expectOutcome(framed, 'Fetch the session', /^Refused: TypeError/);
  for (const route of ['/api/v1/members', 'app/../../members', 'app/log?app=import', 'constructor']) {
    await expectReply(framed, route, `A panel may not read ${route}.`);
  }
  await expectReply(framed, 'entity', 'This slot has no entity.');
  await expectReply(framed, 'app/log', 'Got []');
  expect(answered.filter((route) => /members|import/.test(route))).toEqual([]);
  expect(complaints).toContainEqual(expect.stringContaining("connect-src 'none'"));
  complaints.splice(0, Infinity, ...complaints.filter((text) => !text.includes('/api/v1/auth/session')));

  // The same remote, once trusted with the page, shows that those attempts can succeed.
  await publisher.trust('--panels-in-page');
  await page.reload();
  const inPage = page.getByRole('region', { name: 'On its page' });
  await expectOutcome(inPage, 'Read cookies', 'crumb=readable');
  await expectOutcome(inPage, 'Fetch the session', 'Got 200');
  await expectReply(inPage, '/api/v1/members', 'A panel may not read');
});

test('each slot passes its props, and a frame follows its content and the colour mode', async ({ page }) => {
  await openScreen(page, 'Overview');
  await expect(page.getByTitle('As a widget').contentFrame().getByText('Given')).toHaveText(
    'Given {"apiVersion":1,"app":{"name":"quill","label":"Quill","version":"1.0.0"}}',
  );
  for (const dashboard of ['main', 'apps/quill']) {
    await page.goto(new URL(`/t/acme/dashboards/${dashboard}`, page.url()).href);
    await expect(page.getByTitle('As a widget').contentFrame().getByText('Given')).toContainText('"name":"quill"');
  }

  await openScreen(page, 'Emails');
  await uploadAndOpen(page, { subject: 'Lunch' });
  const entity = `"entity":{"type":"email","id":"${page.url().split('/').at(-1)}"}`;
  const evidence = page.getByTitle('As evidence').contentFrame();
  await expect(evidence.getByText('Given')).toContainText(`${entity},"result":{"tool":"quill","verdict":"clean"`);

  await page.getByRole('link', { name: 'As a tab' }).click();
  await page.reload();
  const frame = page.getByTitle('As a tab');
  const tab = frame.contentFrame();
  await expect(tab.getByText('Given')).toContainText(entity);
  await expectReply(tab, 'entity', '"subject":"Lunch"');
  await expectReply(tab, 'entity/results', '"tool":"quill"');
  expect((await tab.locator('output').innerText()).match(/"tool":/g)).toHaveLength(1);

  const slack = async () =>
    Math.abs(((await frame.boundingBox())?.height ?? NaN) - ((await tab.locator('body').boundingBox())?.height ?? NaN));
  await expect.poll(slack).toBeLessThan(1);
  await expectReply(tab, 'entity/attachments', 'Got []');
  await expect.poll(slack).toBeLessThan(1);

  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(tab.locator('html')).toHaveClass('dark');
});

test('an upgrade replaces a panel in the page, and a broken one gives way', async ({ page, publisher, complaints }) => {
  async function upgrade(version: string, edit: (script: string) => string) {
    const entry = path.join(publisher.panel, 'remoteEntry.js');
    await writeFile(entry, edit(await readFile(entry, 'utf8')));
    await publisher.publish({ ...ENGINE, version });
    await openScreen(page, 'App Store');
    await press(page, 'Check for updates');
    await page.getByRole('listitem').filter({ hasText: 'Upgrade available' }).click();
    await press(page, `Upgrade to ${version}`);
    await submit(page, 'Upgrade');
  }
  const card = page.getByRole('region', { name: 'On its page' });
  await publisher.trust('--panels-in-page');
  await page.reload();
  await expect(card).toContainText('First build');
  await upgrade('1.1.0', (script) => script.replace('First build', 'Second build'));
  await expect(card).toContainText('Second build');

  await publisher.trust();
  await upgrade('1.2.0', (script) => script.replace('"Second build"', 'missing()'));
  await expect(card).toContainText('The plugin’s own panel failed. missing is not defined');
  complaints.splice(0, Infinity, ...complaints.filter((text) => !text.includes('missing is not defined')));
});
