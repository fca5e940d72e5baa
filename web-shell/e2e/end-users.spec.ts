import type { Page } from '@playwright/test';
import { Dovecot, MAILBOX } from './support/dovecot';
import { createAccount, expect, PASSWORD, test as base } from './support/fixtures';
import { Portal } from './support/portal';
import { canRunPostfix, POSTFIX_MISSING, startPostfix } from './support/postfix';
import { sendMail } from './support/smtp';
import { readMail } from './support/smtp-sink';

const DOMAIN = 'mailbox.example';
const ALIAS = `d.whitfield@${DOMAIN}`;
const PHONE = { width: 360, height: 740 };

const PHISHING = [
  'From: Mail Administrator <notice@mailbox-quota-desk.example>',
  `To: ${ALIAS}`,
  'Subject: Your mailbox is full <img src=x>',
  '',
  'Dear user, your mailbox is full. Held messages will be deleted within 24 hours. Release them here:',
  `https://lindenhof.example/wp-includes/owa/#${ALIAS}`,
  '',
].join('\r\n');

const newsletter = (subject: string) =>
  `From: Tea News <news@teanews.example>\r\nSubject: ${subject}\r\nList-Unsubscribe: <https://teanews.example/leave>\r\n\r\nOffers.\r\n`;

interface Company {
  url: string;
  receive: (to: string, raw: string) => Promise<void>;
  inbox: () => Promise<ReturnType<typeof readMail>[]>;
  /** Waits for it to reach the inbox. */
  mail: (subject: string) => Promise<ReturnType<typeof readMail>>;
  /** Signs a new member in on `page`. */
  join: (page: Page, role: string) => Promise<void>;
}

/** The gateway relays to Postfix, and that to Dovecot. The portal's own mail takes the same way, past the engines. */
const test = base.extend<{ company: Company }>({
  company: async ({ request }, use) => {
    base.skip(!canRunPostfix, POSTFIX_MISSING);
    const dovecot = await Dovecot.start();
    const postfix = await startPostfix(dovecot, DOMAIN, { [ALIAS]: MAILBOX });
    const portal = await Portal.start('--smtp', '127.0.0.1:0');
    await expect.poll(() => portal.output).toContain('Accepting mail on');
    const port = Number(/Accepting mail on [\d.]+:(\d+)/.exec(portal.output)?.[1]);
    const flags = ['--domain', DOMAIN, '--admin', `first@${DOMAIN}`, '--next-hop', `127.0.0.1:${postfix.port}`];
    await portal.run('tenant', 'create', 'acme', ...flags);

    let csrf = '';
    async function call(method: string, path: string, data: unknown) {
      const reply = await request.fetch(`${portal.url}/api/v1${path}`, {
        method,
        data,
        headers: { 'X-CSRF-Token': csrf, 'X-Postern-Tenant': 'acme' },
      });
      expect(reply.ok(), await reply.text()).toBe(true);
      return reply.text();
    }
    const token = portal.setupLink(await portal.run('operator', 'create', 'op@host.example')).split('#')[1];
    const session = await call('POST', '/auth/invitation/accept', { token, password: PASSWORD });
    csrf = (JSON.parse(session) as { csrf_token: string }).csrf_token;
    await call('PUT', '/operator/relay', { host: '127.0.0.1', port, security: 'none', from: `postern@${DOMAIN}` });
    await call('POST', '/directory', { name: 'Dana Whitfield', email: MAILBOX, aliases: [ALIAS] });
    await call('POST', '/directory', { name: 'Lee Okafor', email: `lee@${DOMAIN}` });
    const conditions = [{ type: 'verdict', any_of: ['graymail', 'spam', 'suspicious', 'phishing', 'malware'] }];
    const rules = [{ name: 'Hold', conditions, actions: [{ type: 'quarantine' }] }];
    await call('POST', '/protection/policies', { app_id: 'smtp_gateway', name: 'Strict', mode: 'protect', rules });

    const inbox = async () => (await dovecot.messages()).map(readMail);
    const find = async (subject: string) => (await inbox()).find((mail) => mail.subject.includes(subject));
    await use({
      url: portal.url,
      inbox,
      async receive(to, raw) {
        await sendMail(port, 'sender@outside.example', [to], raw);
        const query = { query_entity_type: 'email', columns: [{ db_id: 'verdict' }] };
        await expect.poll(() => call('POST', '/query/execute', query)).not.toContain('pending');
      },
      async mail(subject) {
        await expect.poll(() => find(subject), { message: `“${subject}” has arrived` }).toBeDefined();
        return (await find(subject)) ?? readMail('');
      },
      async join(page, role_id) {
        const invitation = await call('POST', '/invitations', {
          email: `${role_id}@${DOMAIN}`,
          role_id,
          send_mail: false,
        });
        await createAccount(page, portal.setupLink(invitation));
      },
    });
    await portal.stop();
    await postfix.stop();
    await dovecot.stop();
  },
});

async function submit(page: Page, button: string, field?: string, text = '') {
  const dialog = page.getByRole('dialog');
  if (field) await dialog.getByLabel(field).fill(text);
  await dialog.getByRole('button', { name: button }).click();
  await expect(dialog).toBeHidden();
}

test('a request is declined, made again and released', async ({ page, browser, company }) => {
  await company.receive(ALIAS, PHISHING);
  await company.receive(`lee@${DOMAIN}`, newsletter('Only for Lee'));

  await page.setViewportSize(PHONE);
  await page.goto(`${company.url}/portal`);
  await page.getByLabel('Your work address').fill(ALIAS);
  await page.getByRole('button', { name: 'Mail me a link' }).click();
  await expect(page.getByRole('heading', { name: 'Check your mail' })).toBeVisible();
  const [link = ''] = (await company.mail('Your link')).links;

  // First in another browser, as a mail scanner would.
  const analyst = await browser.newPage();
  await analyst.goto(link);
  await expect(analyst.getByRole('button', { name: 'Continue' })).toBeVisible();
  await page.goto(link);
  await page.getByRole('button', { name: 'Continue' }).click();
  await expect(page.getByRole('article').getByRole('heading')).toHaveText(['Your mailbox is full <img src=x>']);
  await expect(page.getByRole('button', { name: 'Release' })).toBeHidden();
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  await analyst.reload();
  await expect(analyst.getByText('has been used already')).toBeVisible();

  await page.getByRole('button', { name: 'Ask for it' }).click();
  await submit(page, 'Send request', 'Why do you need it?', 'I think IT sent this');
  await expect(page.getByText('You will get the answer by mail')).toBeVisible();

  await company.join(analyst, 'analyst');
  await analyst.getByRole('link', { name: 'Restore requests' }).click();
  const row = analyst.getByRole('row').filter({ hasText: MAILBOX });
  await expect(row).toContainText('I think IT sent this');
  await expect(row).toContainText('3 hours left');
  await row.getByRole('button', { name: 'Decline' }).click();
  await submit(analyst, 'Decline', 'Reason', 'IT did not send it');
  await expect(analyst.getByText('Nobody is waiting')).toBeVisible();

  const declined = await company.mail('was declined');
  expect(declined.text).toContain('IT did not send it');
  await page.goto(declined.links[0] ?? '');
  await expect(page.getByText('Declined: IT did not send it')).toBeVisible();
  await page.getByRole('button', { name: 'Ask again' }).click();
  await submit(page, 'Send request', 'Why do you need it?', 'I need it for our training');

  await expect(row).toContainText('Declined before: IT did not send it');
  const copies = async () => (await company.inbox()).filter(({ raw }) => raw.endsWith(PHISHING));
  expect(await copies()).toHaveLength(0);
  await row.getByRole('button', { name: 'Release' }).click();
  await expect(analyst.getByRole('dialog')).toContainText('Its verdict is phishing');
  await submit(analyst, 'Release');
  await company.mail('has been released');
  await expect.poll(copies).toHaveLength(1);
  await analyst.getByRole('link', { name: 'Released' }).click();
  await expect(row).toContainText(`analyst@${DOMAIN}`);
  await analyst.close();

  await page.reload();
  await expect(page.getByText('Nothing is held for you')).toBeVisible();
  await page.getByRole('link', { name: 'Released' }).click();
  await expect(page.getByRole('article')).toContainText('Released');
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(page.getByLabel('Your work address')).toBeVisible();
});

test('a digest leads to a release, as far as the settings allow', async ({ page, company }) => {
  await company.receive(MAILBOX, newsletter('Spring offers'));
  await company.receive(MAILBOX, PHISHING);
  await company.join(page, 'admin');
  await page.getByRole('link', { name: 'End users' }).click();
  await expect(page.getByLabel('Phishing').getByRole('option')).toHaveText([
    'They can ask for it',
    'They do not see it',
  ]);
  await page.getByLabel('Phishing').selectOption('hidden');
  await page.getByLabel('SLA').fill('48');
  await page.getByLabel('How often').selectOption('Every day');
  await page.getByRole('button', { name: 'Save changes' }).click();
  await expect(page.getByText('Saved.')).toBeVisible();
  await page.getByRole('button', { name: 'Send now' }).click();
  const digest = await company.mail('1 message is held for you');
  await page.getByRole('link', { name: 'Restore requests' }).click();
  await expect(page.getByText('The SLA is 2 days.')).toBeVisible();

  await page.goto(digest.links[0] ?? '');
  await page.getByRole('button', { name: 'Continue' }).click();
  await expect(page.getByRole('article').getByRole('heading')).toHaveText(['Spring offers']);
  await page.getByRole('button', { name: 'Release' }).click();
  await submit(page, 'Release');
  await expect(page.getByText('It is on its way')).toBeVisible();
  await company.mail('Spring offers');
});
