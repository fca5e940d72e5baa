import { select } from 'd3-selection';
import { zoom as createZoom, zoomIdentity, type D3ZoomEvent } from 'd3-zoom';
import { useEffect, useMemo, useState } from 'react';
import type { Point } from './marks';
import type { Layout } from './paint';

export const MAX_SCALE = 400;
/** In pixels, around the points that are shown. */
const MARGIN = 60;

/** Pans and zooms by mouse, wheel and touch. */
export function useZoom(canvas: HTMLCanvasElement | null, { width, height }: Layout) {
  const [zoom, setZoom] = useState(zoomIdentity);
  const behavior = useMemo(() => {
    const world: [[number, number], [number, number]] = [
      [0, 0],
      [width, height],
    ];
    return createZoom<HTMLCanvasElement, unknown>()
      .extent(world)
      .translateExtent(world)
      .scaleExtent([1, MAX_SCALE])
      .clickDistance(4)
      .on('zoom', ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => setZoom(transform));
  }, [width, height]);
  useEffect(() => {
    if (canvas) select(canvas).call(behavior).on('dblclick.zoom', null);
  }, [canvas, behavior]);

  /** Without points, the whole world. */
  function show(points: Point[], maxScale = MAX_SCALE) {
    if (!canvas) return;
    if (points.length === 0) return behavior.transform(select(canvas), zoomIdentity);
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const fitting = Math.min((width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top), maxScale);
    behavior.scaleTo(select(canvas), Math.max(fitting, 1));
    behavior.translateTo(select(canvas), (left + right) / 2, (top + bottom) / 2);
  }
  /** About that spot on the canvas, or else its middle. */
  const scaleBy = (factor: number, about?: { x: number; y: number }) =>
    canvas && behavior.scaleBy(select(canvas), factor, about && [about.x, about.y]);
  return { zoom, show, scaleBy };
}
