// Slack's description is stale, so it is used for names and required fields only.
import { descriptionOf } from '../description.ts';
import type { Json } from './workspace.ts';

interface Operation {
  parameters: { name: string; required?: boolean }[];
  responses: { 200: { schema: { required?: string[] } } };
}

const text = descriptionOf('slack-web-openapi-v2.json')?.toString();
const paths = text && (JSON.parse(text) as { paths: Record<string, Record<string, Operation>> }).paths;

/** Newer than the description. The access log has since moved from pages to cursors. */
const UNDESCRIBED = ['files.getUploadURLExternal', 'files.completeUploadExternal', 'team.accessLogs'];

/** How a successful call departs from the description, if that is at hand. */
export function departures(method: string, args: Json, reply: Json): string[] {
  if (!paths || UNDESCRIBED.includes(method)) return [];
  const [operation] = Object.values(paths[`/${method}`] ?? {});
  if (!operation) return [`there is no method ${method}`];
  const parameters = operation.parameters.filter(({ name }) => name !== 'token');
  const unknown = Object.keys(args).filter((given) => parameters.every(({ name }) => name !== given));
  const missing = parameters.filter(({ name, required }) => required && !(name in args));
  const unanswered = (operation.responses[200].schema.required ?? []).filter((field) => !(field in reply));
  return [
    ...unknown.map((name) => `${method} takes no ${name}`),
    ...missing.map(({ name }) => `${method} needs ${name}`),
    ...unanswered.map((field) => `the answer to ${method} needs ${field}`),
  ];
}
