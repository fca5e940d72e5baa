import type { FileProfile } from '../api/types';
import { AppName } from '../apps/AppName';
import { useTenant } from '../tenant/context';
import { FileFields } from './FileFields';

/** A file's fields, with the links that a member of its tenant can follow. */
export function FileDetails({ file }: { file: FileProfile }) {
  const tenant = useTenant();
  const parentPath = file.attachedTo
    ? tenant.entityPath(file.exposure ? 'message' : 'email', file.attachedTo)
    : undefined;
  return <FileFields file={file} source={<AppName name={file.source} />} parentPath={parentPath} />;
}
