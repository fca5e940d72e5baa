import { QrCode } from '@chakra-ui/react';

export default function QrPattern({ value }: { value: string }) {
  return (
    <QrCode.Root unstyled value={value}>
      <QrCode.Frame boxSize="full" fill="black" shapeRendering="crispEdges" />
    </QrCode.Root>
  );
}
