import {
  FieldItem,
  FieldList,
  formatValue,
  Notice,
  QueryBoundary,
  Stack,
  Untrusted,
  usePanelQuery,
  type ProfileTabPanelProps,
} from '@postern/ui';

const LABELS = {
  home: 'Belongs in',
  shared_with: 'Channel shared with',
  hold: 'Held by',
  permissions_removed: 'Permissions removed',
};

export default function Particulars({ request }: ProfileTabPanelProps) {
  const query = usePanelQuery(request, 'entity/particulars');
  return (
    <Stack gap="3">
      <Notice>
        The sample workspace is made up. Actions on it work as on a real service, and change nothing else.
      </Notice>
      <QueryBoundary query={query}>
        {(particulars) => (
          <FieldList>
            {Object.entries(LABELS)
              .filter(([key]) => key in particulars)
              .map(([key, label]) => (
                <FieldItem key={key} label={label}>
                  <Untrusted>{formatValue(particulars[key])}</Untrusted>
                </FieldItem>
              ))}
          </FieldList>
        )}
      </QueryBoundary>
    </Stack>
  );
}
