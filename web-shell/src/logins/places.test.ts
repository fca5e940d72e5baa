import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import type { Api } from '../api/client';
import { loadSet, merge, placeName, zoomsIn, type GeoRow } from './places';

const row = (coordinates: string, count: number): GeoRow => ({
  ...{ city: 'Leeds', region: 'England', country: 'GB', lat: 53.8, lon: -1.55, users: 1 },
  coordinates,
  count,
});
const set = (failed: boolean, rows: GeoRow[]) => ({ failed, rows, time_stamp: '' });
const many = (length: number) => Array.from({ length }, (_, at) => row(`${at},1`, 1));

test('sets merge by their coordinates, the busiest first', () => {
  const places = merge([set(false, [row('', 2), row('1,1', 3)]), set(true, [row('1,1', 4)])]);
  expect(places.map((place) => [placeName(place), place.count, place.failed])).toEqual([
    ['Leeds, United Kingdom', 7, 4],
    ['Unknown location', 2, 0],
  ]);
});

test('the map zooms in while every set has at most 3,000 rows', () => {
  expect(zoomsIn([set(false, many(3000)), set(true, many(3000))])).toBe(true);
  expect(zoomsIn([set(false, many(1)), set(true, many(3001))])).toBe(false);
});

test('a set is read to its last page', async () => {
  const all = many(5001);
  const GET = (_: string, { params }: { params: { query: { page: number } } }) => {
    const page = all.slice(params.query.page * 5000).slice(0, 5000);
    const data = { rows: deflateSync(JSON.stringify(page)).toString('base64'), total_rows: all.length };
    return Promise.resolve({ data, response: new Response() });
  };
  expect((await loadSet({ GET } as unknown as Api, { module: 'import', fail: false })).rows).toEqual(all);
});
