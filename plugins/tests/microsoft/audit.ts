// The Management Activity API.
import type { Reply, Request } from '../../../plugin-sdk/conformance/service.ts';
import type { Json } from './description.ts';
import { DAY, Refusal } from './graph.ts';
import { TENANT, type Login } from './login.ts';

const FEED = `/api/v1.0/${TENANT}/activity/feed/`;

export class Audit {
  private isSubscribed = false;
  private readonly bundles: { created: number; records: Json[] }[] = [];
  private readonly login: Login;

  constructor(login: Login) {
    this.login = login;
  }

  publish(records: Json[], ageInDays = 0): void {
    this.bundles.push({ created: Date.now() - ageInDays * DAY, records });
  }

  answer(request: Request): Reply {
    if (!this.login.rolesOf(request)?.includes('ActivityFeed.Read')) return new Refusal(401, 'AF10001').reply;
    const line = `${request.method} ${request.url.pathname.replace(FEED, '')}`;
    const bundle = this.bundles[Number(/^GET audit\/(\d+)$/.exec(line)?.[1])];
    if (bundle) return { json: bundle.records };
    if (line === 'GET subscriptions/list') return { json: [] };
    if (request.url.searchParams.get('contentType') !== 'Audit.SharePoint') throw new Error('no content type');
    if (line === 'GET subscriptions/content')
      return this.isSubscribed ? this.list(request.url) : new Refusal(400, 'AF20022').reply;
    if (line !== 'POST subscriptions/start') throw new Error('no such call');
    if (this.isSubscribed) return new Refusal(400, 'AF20024').reply;
    this.isSubscribed = true;
    return { json: { contentType: 'Audit.SharePoint', status: 'enabled' } };
  }

  private list(url: URL): Reply {
    const time = (name: string) => Date.parse(`${url.searchParams.get(name)}Z`);
    const [from, to, skip] = [time('startTime'), time('endTime'), Number(url.searchParams.get('nextPage'))];
    if (!(from < to && to - from <= DAY && from > Date.now() - 7 * DAY)) throw new Error('the window is not allowed');
    const listed = this.bundles.flatMap(({ created }, at) =>
      created >= from && created < to
        ? [{ contentId: `bundle$${at}`, contentUri: `${url.origin}${FEED}audit/${at}` }]
        : [],
    );
    const next = new URL(url);
    next.searchParams.set('nextPage', String(skip + 3));
    return { json: listed.slice(skip, skip + 3), headers: listed.length > skip + 3 ? { NextPageUri: next.href } : {} };
  }
}
