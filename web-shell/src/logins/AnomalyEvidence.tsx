import { Button, Findings, Section, Stack } from '@postern/ui';
import { Link } from 'react-router';
import type { Schemas } from '../api/types';
import { Panel } from '../panels/Panel';
import { usePanels } from '../panels/usePanels';
import { where } from '../query/selection';
import { useTenant } from '../tenant/context';
import { LocationCredits } from './sources';
import { loginsPath } from './view';

export function AnomalyEvidence({ anomaly }: { anomaly: Schemas['AnomalyDetails'] }) {
  const tenant = useTenant();
  const { tool, tool_label, finding, login_ids, user_id } = anomaly;
  const panel = usePanels('event_evidence').find((panel) => panel.tool === tool);
  const plain = <Findings findings={[finding]} />;
  const links = [
    login_ids.length > 0 &&
      tenant.can('entities.read') && {
        label: 'Open the logins',
        to: tenant.path(loginsPath({}, where('entity_id', 'in', ...login_ids))),
      },
    user_id && tenant.can('directory.read') && { label: 'Open the user', to: tenant.entityPath('user', user_id) },
    tenant.can('exceptions.manage') && { label: 'Exceptions', to: tenant.path(`exceptions/${tool}`) },
  ];
  const actions = links.map(
    (link) =>
      link && (
        <Button key={link.label} asChild size="2xs">
          <Link to={link.to}>{link.label}</Link>
        </Button>
      ),
  );
  return (
    <Section title={tool_label} actions={actions}>
      <Stack gap="3">
        {panel ? <Panel panel={panel} finding={finding} fallback={plain} /> : plain}
        <LocationCredits />
      </Stack>
    </Section>
  );
}
