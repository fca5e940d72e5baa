import { Button, Section, Text } from '@postern/ui';
import { Download } from 'lucide-react';

/** A plain link, so that the browser streams the archive to disk. */
export function ExportTenant({ name }: { name: string }) {
  return (
    <Section
      title="Export"
      actions={
        <Button asChild>
          <a href={`/api/v1/operator/tenants/${encodeURIComponent(name)}/export`} download>
            <Download /> Download archive
          </a>
        </Button>
      }
    >
      <Text>
        All of its records, original messages and files, harmful ones included, without passwords or keys. The export
        appears in the tenant’s audit log.
      </Text>
    </Section>
  );
}
