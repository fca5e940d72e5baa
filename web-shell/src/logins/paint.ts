// The map's outlines, and the painting of its canvas.
import { formatLarge } from '@postern/ui';
import { geoNaturalEarth1, geoPath } from 'd3-geo';
import type { ZoomTransform } from 'd3-zoom';
import { feature, mesh } from 'topojson-client';
import type { GeometryCollection, Topology } from 'topojson-specification';
import type { Mark } from './marks';

export const OUTCOME_COLORS = { successful: '#2563c9', failed: '#c8450f' };
const LIGHT = { land: '#dfe4eb', border: '#ffffff', rim: '#ffffff', chosen: '#1a1f29' };
const DARK = { land: '#2d343f', border: '#171b21', rim: '#c9d2de', chosen: '#ffffff' };
const TURN = 2 * Math.PI;

export type Atlas = Topology<{ countries: GeometryCollection; land: GeometryCollection }>;

/** Natural Earth's outlines, which the portal serves itself. */
export async function loadAtlas() {
  const response = await fetch(new URL('world-atlas/countries-50m.json', import.meta.url));
  if (!response.ok) throw new Error('The outlines of the map could not be loaded.');
  return (await response.json()) as Atlas;
}

export function layOut(atlas: Atlas, width: number, height: number) {
  const projection = geoNaturalEarth1().fitSize([width, height], { type: 'Sphere' });
  const path = geoPath(projection);
  const borders = mesh(atlas, atlas.objects.countries, (one, other) => one !== other);
  const land = feature(atlas, atlas.objects.land);
  return { width, height, projection, land: new Path2D(path(land) ?? ''), borders: new Path2D(path(borders) ?? '') };
}

export type Layout = ReturnType<typeof layOut>;

function circle(context: CanvasRenderingContext2D, { x, y }: Mark, radius: number) {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
}

function paintGlow(context: CanvasRenderingContext2D, mark: Mark) {
  const color = OUTCOME_COLORS[mark.failed * 2 > mark.count ? 'failed' : 'successful'];
  const reach = mark.radius * (1.8 + mark.heat);
  const glow = context.createRadialGradient(mark.x, mark.y, 0, mark.x, mark.y, reach);
  glow.addColorStop(0, `${color}b0`);
  glow.addColorStop(1, `${color}00`);
  context.fillStyle = glow;
  circle(context, mark, reach);
  context.fill();
}

/** The failures are a slice of the disc. */
function paintDisc(context: CanvasRenderingContext2D, mark: Mark) {
  const { x, y, radius, count, failed } = mark;
  context.fillStyle = OUTCOME_COLORS.successful;
  circle(context, mark, radius);
  context.fill();
  context.fillStyle = OUTCOME_COLORS.failed;
  context.beginPath();
  context.moveTo(x, y);
  context.arc(x, y, radius, -TURN / 4, (failed / count - 1 / 4) * TURN);
  context.fill();
  circle(context, mark, radius);
  context.stroke();
  context.fillStyle = 'white';
  context.fillText(formatLarge(count), x, y + 0.5, 2 * radius - 4);
}

interface Scene {
  layout: Layout;
  zoom: ZoomTransform;
  marks: Mark[];
  /** The chosen place's. */
  ringed?: Mark;
  dark: boolean;
}

export function paint(canvas: HTMLCanvasElement, { layout, zoom, marks, ringed, dark }: Scene) {
  const [colors, density] = [dark ? DARK : LIGHT, window.devicePixelRatio];
  // Setting a size also clears the canvas.
  [canvas.width, canvas.height] = [layout.width * density, layout.height * density];
  const context = canvas.getContext('2d');
  if (!context) return;
  context.setTransform(density * zoom.k, 0, 0, density * zoom.k, density * zoom.x, density * zoom.y);
  Object.assign(context, { fillStyle: colors.land, strokeStyle: colors.border, lineWidth: 0.8 / zoom.k });
  context.fill(layout.land);
  context.stroke(layout.borders);

  context.setTransform(density, 0, 0, density, 0, 0);
  const font = `600 11px ${getComputedStyle(canvas).fontFamily}`;
  Object.assign(context, { strokeStyle: colors.rim, lineWidth: 1, font, textAlign: 'center', textBaseline: 'middle' });
  for (const mark of marks) paintGlow(context, mark);
  for (const mark of marks) paintDisc(context, mark);
  if (!ringed) return;
  Object.assign(context, { strokeStyle: colors.chosen, lineWidth: 2 });
  circle(context, ringed, ringed.radius + 3);
  context.stroke();
}
