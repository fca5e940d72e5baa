// What the stand-in's routes are given, and how they page and refuse.
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import type { Json, User } from './enterprise.ts';
import type { BoxStandIn } from './stand-in.ts';

export const PAGE = 3;

export interface Call {
  box: BoxStandIn;
  user: User;
  /** The id in the path. */
  id: string;
  query: URLSearchParams;
  header: (name: string) => string;
  body: Json;
}

/** By method and the path as Box's description writes it: the scope that it needs, and its answer. */
export type Routes = Record<string, [scope: string, answer: (call: Call) => Reply]>;

export class Refusal extends Error {
  readonly reply: Reply;

  constructor(status: number, code: string, context_info?: Json) {
    super(code);
    this.reply = { status, json: { type: 'error', status, code, message: code, request_id: 'r1', context_info } };
  }
}

export function refuse(status: number, code: string, context?: Json): never {
  throw new Refusal(status, code, context);
}

/** `fields` replaces the standard set, but for the mini one. */
export function select({ query }: Call, mini: Json, standard: Json, extra: Json = {}): Json {
  const asked = query.get('fields')?.split(',');
  const all = Object.entries({ ...standard, ...extra });
  return { ...mini, ...(asked ? Object.fromEntries(all.filter(([key]) => asked.includes(key))) : standard) };
}

export function byMarker({ box, query }: Call, entries: Json[]): Reply {
  const [era, start = '0'] = query.get('marker')?.split('-') ?? [String(box.era)];
  if (era !== String(box.era)) refuse(400, 'invalid_parameter');
  const end = Number(start) + PAGE;
  const next_marker = end < entries.length ? `${era}-${end}` : null;
  return { json: { entries: entries.slice(Number(start), end), limit: PAGE, next_marker } };
}

export function byOffset({ query }: Call, entries: Json[]): Reply {
  const offset = Number(query.get('offset'));
  return { json: { entries: entries.slice(offset, offset + PAGE), limit: PAGE, offset, total_count: entries.length } };
}

/** For the lists that page by marker only when asked to. */
export const byEither = (call: Call, entries: Json[]) =>
  (call.query.get('usemarker') === 'true' ? byMarker : byOffset)(call, entries);
