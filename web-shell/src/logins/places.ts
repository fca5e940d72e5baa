// The heat map's data: a set of rows for each app and outcome, merged into places.
import { unwrap, type Api } from '../api/client';

/** With more rows in any set, the map starts on the whole world. */
const ZOOM_IN_ROWS = 3000;
/** Lists show this many until they are opened. */
export const COLLAPSE_AT = 10;

export interface Period {
  from?: string;
  to?: string;
}

export interface GeoRow {
  city: string | null;
  region: string | null;
  country: string | null;
  lat: number | null;
  lon: number | null;
  users: number;
  count: number;
  /** Empty for the logins with no location. */
  coordinates: string;
}

export interface LoginSet {
  rows: GeoRow[];
  failed: boolean;
  time_stamp: string;
}

export type Place = Omit<GeoRow, 'users'> & { failed: number };

async function decode(payload: string) {
  const bytes = Uint8Array.from(atob(payload), (character) => character.charCodeAt(0));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  return (await new Response(json).json()) as GeoRow[];
}

/** Every page of it. Logins that arrive meanwhile can move a row onto the next page, where it counts only once. */
export async function loadSet(api: Api, wanted: Period & { module: string; fail: boolean }): Promise<LoginSet> {
  const rows = new Map<string, GeoRow>();
  for (let page = 0; ; page++) {
    const reply = await unwrap(api.GET('/api/v1/get_cache_query', { params: { query: { ...wanted, page } } }));
    const found = await decode(reply.rows);
    for (const row of found) rows.set(row.coordinates, row);
    if (found.length === 0 || rows.size >= reply.total_rows) return { ...reply, rows: [...rows.values()] };
  }
}

/** The busiest first. */
export function merge(sets: LoginSet[]): Place[] {
  const places = new Map<string, Place>();
  for (const { rows, failed } of sets) {
    for (const { city, region, country, lat, lon, count, coordinates } of rows) {
      const place = places.get(coordinates) ?? { city, region, country, lat, lon, coordinates, count: 0, failed: 0 };
      places.set(coordinates, { ...place, count: place.count + count, failed: place.failed + (failed ? count : 0) });
    }
  }
  return [...places.values()].sort((one, other) => other.count - one.count);
}

export const zoomsIn = (sets: LoginSet[]) => sets.every(({ rows }) => rows.length <= ZOOM_IN_ROWS);

const COUNTRIES = new Intl.DisplayNames('en', { type: 'region' });

const countryName = (code: string) => (/^[A-Z]{2}$/.test(code) && COUNTRIES.of(code)) || code;

export function placeName({ city, region, country, coordinates }: Place) {
  if (!coordinates) return 'Unknown location';
  return [city ?? region, country && countryName(country)].filter(Boolean).join(', ') || coordinates;
}
