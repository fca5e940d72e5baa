import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page, type Request } from '@playwright/test';
import path from 'node:path';

/** Names a folder to keep a picture of each page in. */
const PICTURES = process.env.POSTERN_SCREENSHOTS;

/** Checks pages for what axe rates serious or critical, and for content that is wider than the window. */
export class Inspector {
  private readonly loading = new Set<Request>();

  constructor(private readonly page: Page) {
    page.on('request', (request) => this.loading.add(request));
    page.on('requestfinished', (request) => this.loading.delete(request));
    page.on('requestfailed', (request) => this.loading.delete(request));
  }

  async open(url: string, name: string) {
    // A request that the old page is still making may never be reported as ended.
    await this.page.goto('about:blank');
    this.loading.clear();
    await this.page.goto(url);
    await this.inspect(name);
  }

  async inspect(name: string) {
    await this.settle(name);
    const excess = await this.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect.soft(excess, `${name} fits the window`).toBeLessThanOrEqual(0);
    await this.audit(name, this.axe());
  }

  async inspectDark(name: string) {
    await this.page.emulateMedia({ colorScheme: 'dark' });
    await this.settle(name);
    await this.audit(`${name} (dark)`, this.axe().withRules('color-contrast'));
    await this.page.emulateMedia({ colorScheme: 'light' });
  }

  /** A frame holds a sender's mail or a publisher's panel, which are not ours to mend. */
  private axe() {
    return new AxeBuilder({ page: this.page }).setLegacyMode().options({ iframes: false, resultTypes: ['violations'] });
  }

  private async settle(name: string) {
    await expect(this.page.getByRole('heading').first(), name).toBeVisible();
    // A colour that is still fading in has another contrast.
    const isStill = () =>
      this.page.evaluate(async () => {
        await new Promise(requestAnimationFrame);
        const fading = document.getAnimations().filter((one) => one.effect?.getTiming().iterations !== Infinity);
        return fading.every((one) => one.playState !== 'running') && !document.querySelector('[aria-label=Loading]');
      });
    const isSettled = async () => this.loading.size === 0 && (await isStill()) && this.loading.size === 0;
    await expect.poll(isSettled, { message: `${name} has loaded`, intervals: [30] }).toBe(true);
  }

  private async audit(name: string, axe: AxeBuilder) {
    if (PICTURES) await this.page.screenshot({ path: path.join(PICTURES, `${name.replace(/\W+/g, '-')}.png`) });
    const { violations, passes } = await axe.analyze();
    expect(passes.length + violations.length, `axe has read ${name}`).toBeGreaterThan(0);
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const faults = grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect.soft(faults, name).toEqual([]);
  }
}
