import { Box, chakra, formatCount, IconButton, QueryBoundary, Stack, Text, Untrusted } from '@postern/ui';
import { useQuery } from '@tanstack/react-query';
import { Earth, Minus, Plus } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState, type MouseEvent } from 'react';
import { useTheme } from '../panels/useTheme';
import { gather, markAt, project, type Mark } from './marks';
import { layOut, loadAtlas, paint, type Atlas, type Layout } from './paint';
import { placeName, type Place } from './places';
import { MAX_SCALE, useZoom } from './useZoom';

/** Close enough to see a country, and still its neighbours. */
const OPENING_SCALE = 10;

interface WorldMapProps {
  places: Place[];
  /** Whether it opens on the places rather than on the world. */
  zoomsIn: boolean;
  /** It opens afresh when this changes. Undefined while the places are loading. */
  viewKey?: string;
  /** A place's coordinates. */
  chosen?: string;
  onChoose: (place: Place) => void;
}

function Tip({ mark: { x, y, radius, points, count, failed }, layout }: { mark: Mark; layout: Layout }) {
  const side = x > layout.width / 2 ? { right: layout.width - x + radius + 6 } : { left: x + radius + 6 };
  const counts = [
    count > failed && `${(count - failed).toLocaleString('en-US')} successful`,
    failed > 0 && `${failed.toLocaleString('en-US')} failed`,
  ];
  return (
    <Box
      role="tooltip"
      position="absolute"
      style={{ ...side, top: Math.max(4, Math.min(y - 26, layout.height - 60)) }}
      px="2.5"
      py="1.5"
      bg="bg.panel"
      borderWidth="1px"
      rounded="l2"
      shadow="md"
      pointerEvents="none"
    >
      <Untrusted fontWeight="medium">{placeName(points[0].place)}</Untrusted>
      {points.length > 1 && ` and ${formatCount(points.length - 1, 'more place')}`}
      <Text fontSize="xs" color="fg.muted">
        {counts.filter(Boolean).join(', ')}
      </Text>
    </Box>
  );
}

function Canvas({ layout, places, zoomsIn, viewKey, chosen, onChoose }: WorldMapProps & { layout: Layout }) {
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const [pointer, setPointer] = useState<[number, number]>();
  const { zoom, show, scaleBy } = useZoom(canvas, layout);
  const { dark } = useTheme();
  const points = useMemo(() => project(places, layout.projection), [places, layout]);
  const marks = useMemo(() => gather(points, zoom, layout.width, layout.height), [points, zoom, layout]);
  const ringed = marks.find((mark) => mark.points.some(({ place }) => place.coordinates === chosen));
  useEffect(() => {
    if (canvas) paint(canvas, { layout, zoom, marks, ringed, dark });
  }, [canvas, layout, zoom, marks, ringed, dark]);

  const open = useEffectEvent(() => show(zoomsIn ? points : [], OPENING_SCALE));
  useEffect(() => {
    if (canvas && viewKey) open();
  }, [canvas, layout, viewKey]);

  // A place that was chosen from the list may be out of sight, or share its mark.
  const reveal = useEffectEvent(() => {
    const point = points.find(({ place }) => place.coordinates === chosen);
    if (point && ringed?.points.length !== 1) show([point], ringed ? Math.max(zoom.k, OPENING_SCALE) : zoom.k);
  });
  useEffect(() => reveal(), [chosen]);

  const offset = ({ nativeEvent }: MouseEvent): [number, number] => [nativeEvent.offsetX, nativeEvent.offsetY];
  function click(event: MouseEvent) {
    const mark = markAt(marks, ...offset(event));
    if (mark && mark.points.length > 1 && zoom.k < MAX_SCALE) show(mark.points, Math.min(zoom.k * 8, MAX_SCALE));
    else if (mark) onChoose(mark.points[0].place);
  }
  const hovered = pointer && markAt(marks, ...pointer);
  const buttons = [
    { label: 'Zoom in', icon: <Plus />, act: () => scaleBy(2, ringed ?? marks[0]) },
    { label: 'Zoom out', icon: <Minus />, act: () => scaleBy(1 / 2) },
    { label: 'Show the whole world', icon: <Earth />, act: () => show([]) },
  ];
  return (
    <>
      <chakra.canvas
        ref={setCanvas}
        role="img"
        aria-label={`World map of ${formatCount(points.length, 'place')}`}
        position="absolute"
        boxSize="full"
        cursor={hovered ? 'pointer' : 'grab'}
        onPointerMove={(event) => setPointer(event.buttons ? undefined : offset(event))}
        onPointerLeave={() => setPointer(undefined)}
        onClick={click}
      />
      {hovered && <Tip mark={hovered} layout={layout} />}
      <Stack position="absolute" top="3" left="3" gap="1">
        {buttons.map(({ label, icon, act }) => (
          <IconButton key={label} aria-label={label} title={label} bg="bg.panel" onClick={act}>
            {icon}
          </IconButton>
        ))}
      </Stack>
    </>
  );
}

function Sized({ atlas, width, height, ...props }: WorldMapProps & { atlas: Atlas; width: number; height: number }) {
  return <Canvas layout={useMemo(() => layOut(atlas, width, height), [atlas, width, height])} {...props} />;
}

export function WorldMap(props: WorldMapProps) {
  const atlas = useQuery({ queryKey: ['atlas'], queryFn: loadAtlas, staleTime: Infinity, structuralSharing: false });
  const [frame, setFrame] = useState<HTMLDivElement | null>(null);
  const [size, setSize] = useState<{ width: number; height: number }>();
  useEffect(() => {
    if (!frame) return;
    const observer = new ResizeObserver(() => setSize({ width: frame.clientWidth, height: frame.clientHeight }));
    observer.observe(frame);
    return () => observer.disconnect();
  }, [frame]);
  return (
    <Box ref={setFrame} position="relative" h={{ base: '22rem', lg: 'clamp(24rem, 100vh - 17rem, 60rem)' }}>
      <QueryBoundary query={atlas} lines={8}>
        {(outlines) => size && size.width > 0 && <Sized atlas={outlines} {...size} {...props} />}
      </QueryBoundary>
    </Box>
  );
}
