// The panel of most connectors: what the service says of an entity, as a list.
import {
  FieldItem,
  FieldList,
  formatValue,
  QueryBoundary,
  Text,
  Untrusted,
  usePanelQuery,
  type PanelRequest,
} from '@postern/ui';

interface Props {
  request: PanelRequest;
  /** By the keys of the connector's particulars. */
  labels: Record<string, string>;
  /** For an entity that came from another app. */
  empty: string;
}

export function Facts({ request, labels, empty }: Props) {
  const query = usePanelQuery(request, 'entity/particulars');
  return (
    <QueryBoundary query={query}>
      {(particulars) => {
        const known = Object.entries(labels).filter(([key]) => key in particulars);
        if (known.length === 0) return <Text color="fg.muted">{empty}</Text>;
        return (
          <FieldList>
            {known.map(([key, label]) => (
              <FieldItem key={key} label={label}>
                <Untrusted>{formatValue(particulars[key])}</Untrusted>
              </FieldItem>
            ))}
          </FieldList>
        );
      }}
    </QueryBoundary>
  );
}
