// Places as the map draws them: those too close to tell apart share a mark.
import type { GeoProjection } from 'd3-geo';
import type { ZoomTransform } from 'd3-zoom';
import type { Place } from './places';

/** In pixels: no two marks' centres are closer. */
const SPACING = 30;
const [LEAST_RADIUS, GREATEST_RADIUS] = [9, 22];

export interface Point {
  x: number;
  y: number;
  place: Place;
}

export interface Mark {
  x: number;
  y: number;
  /** The busiest first. */
  points: [Point, ...Point[]];
  count: number;
  failed: number;
  /** From 0 to 1, by the logarithm of its count. */
  heat: number;
  radius: number;
}

export function project(places: Place[], projection: GeoProjection): Point[] {
  return places.flatMap((place) => {
    const at = place.lon === null || place.lat === null ? null : projection([place.lon, place.lat]);
    return at ? [{ x: at[0], y: at[1], place }] : [];
  });
}

/** `points` come busiest first, and each joins the first mark within reach. */
export function gather(points: Point[], zoom: ZoomTransform, width: number, height: number): Mark[] {
  const cells = new Map<number, Mark[]>();
  const cellOf = (x: number, y: number) => Math.floor(x / SPACING) * 10_000 + Math.floor(y / SPACING);
  const around = [-10_001, -10_000, -9999, -1, 0, 1, 9999, 10_000, 10_001];
  for (const point of points) {
    const [x, y] = zoom.apply([point.x, point.y]);
    if (x < -SPACING || y < -SPACING || x > width + SPACING || y > height + SPACING) continue;
    const [cell, { count, failed }] = [cellOf(x, y), point.place];
    const near = around.flatMap((step) => cells.get(cell + step) ?? []);
    const mark = near.find((mark) => Math.hypot(mark.x - x, mark.y - y) < SPACING);
    if (mark) {
      mark.points.push(point);
      mark.count += count;
      mark.failed += failed;
    } else {
      cells.set(cell, [...(cells.get(cell) ?? []), { x, y, points: [point], count, failed, heat: 0, radius: 0 }]);
    }
  }
  const marks = [...cells.values()].flat().sort((one, other) => other.count - one.count);
  // Against all logins, so that panning changes no mark's size.
  const total = points.reduce((sum, { place }) => sum + place.count, 0);
  for (const mark of marks) {
    mark.heat = Math.log(mark.count) / Math.log(Math.max(total, 10));
    mark.radius = LEAST_RADIUS + (GREATEST_RADIUS - LEAST_RADIUS) * mark.heat;
  }
  return marks;
}

/** Smaller marks lie on top. */
export const markAt = (marks: Mark[], x: number, y: number) =>
  marks.findLast((mark) => Math.hypot(mark.x - x, mark.y - y) <= mark.radius + 2);
