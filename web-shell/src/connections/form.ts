// Between a manifest's fields, the inputs that draw them, and the request that saves them.
import type { FormValues } from '@postern/ui';
import type { App, Connection, Field, Schemas } from '../api/types';
import { optionsOf } from '../lib/options';

export interface FormShape {
  preview: Schemas['VersionPreview'];
  isConnector: boolean;
  existing?: Connection;
}

type HasFields = Pick<App, 'configuration' | 'authentication_fields'>;

/** The settings, and the fields of every way to authenticate. */
export const fieldsOf = ({ configuration, authentication_fields }: HasFields) => [
  ...configuration,
  ...authentication_fields.flatMap(({ fields }) => fields),
];

/** Only an operator may change it, and nobody has to. */
export const isAdvanced = (field: Field) => !!field.operator_only && (!!field.optional || field.default != null);

/** Apart from the form's own inputs, whatever ids a plugin picks. */
export const inputName = (field: Field) => `field.${field.id}`;

export const DEFAULT_BACKFILL_DAYS = 30;

const BACKFILLS: Record<number, string> = {
  0: 'Only new items',
  1: 'The last day',
  7: 'The last week',
  30: 'The last 30 days',
  90: 'The last 90 days',
  365: 'The last year',
  36500: 'Everything',
};

export const describeBackfill = (days: number) => BACKFILLS[days] ?? `The last ${days} days`;

/** With the present period, which the API may have set to any number. */
export const backfillOptions = (present: number) => optionsOf({ ...BACKFILLS, [present]: describeBackfill(present) });

/** The server reads every kind from text. An empty input means the default, or for a secret the stored value. */
export function readForm({ preview, isConnector }: FormShape, value: FormValues): Schemas['ConnectionForm'] {
  const credential = preview.authentication_fields.find(({ id }) => id === value('credential'));
  const read = (field: Field) => (field.kind === 'flag' ? value(inputName(field)) !== '' : value(inputName(field)));
  const fields = [...preview.configuration, ...(credential?.fields ?? [])];
  return {
    credential: credential?.id,
    values: Object.fromEntries(fields.map((field) => [field.id, read(field)])),
    ...(isConnector && { label: value('label'), backfill_days: Number(value('backfill')) }),
  };
}
