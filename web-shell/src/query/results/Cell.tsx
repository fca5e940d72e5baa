import {
  formatDateTime,
  formatSize,
  formatValue,
  Time,
  Untrusted,
  VerdictBadge,
  VERDICTS,
  type Verdict,
} from '@postern/ui';
import { ExposureBadge, isExposure } from '../../items/exposure';
import type { FieldInfo } from '../selection';

function textOf(value: unknown, field?: FieldInfo): string {
  if (Array.isArray(value)) return value.map((item) => textOf(item, field)).join(', ');
  const name = field?.field_values.find((choice) => choice.value === formatValue(value))?.label;
  if (name) return name;
  if (typeof value === 'number') return field?.unit === 'bytes' ? formatSize(value) : value.toLocaleString('en-US');
  if (typeof value === 'string' && field?.type === 'time') return formatDateTime(new Date(value));
  return formatValue(value);
}

export function Cell({ field, value }: { field?: FieldInfo; value: unknown }) {
  if (typeof value === 'string' && field?.type === 'time') return <Time value={value} />;
  if (typeof value === 'string' && field?.unit === 'verdict' && Object.hasOwn(VERDICTS, value)) {
    return <VerdictBadge verdict={value as Verdict} />;
  }
  if (field?.unit === 'exposure' && isExposure(value)) return <ExposureBadge exposure={value} />;
  return (
    <Untrusted truncate mono={field?.type === 'id'} color={value === false ? 'fg.muted' : undefined}>
      {textOf(value, field)}
    </Untrusted>
  );
}
