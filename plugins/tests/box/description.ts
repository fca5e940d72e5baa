// Checks requests and replies against Box's OpenAPI description. A general validator would refuse Box's own examples:
// its `oneOf` choices overlap, and it marks a value as nullable in one part of an `allOf`.
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';
import { descriptionOf } from '../description.ts';

interface Schema {
  $ref?: string;
  type?: string;
  nullable?: boolean;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: unknown;
  items?: Schema;
  maximum?: number;
  allOf?: Schema[];
  oneOf?: Schema[];
  anyOf?: Schema[];
}

interface Body {
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

interface Description {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const text = descriptionOf('box-openapi.json')?.toString();
const description = text ? (JSON.parse(text) as Description) : undefined;

/** Where Box's answers depart from its description. `accessed` is required of a link, but is no field of one. */
const EXCUSED = /(\.accessed is missing|\.(ip_address|action_by|session_id) is (undeclared|null))$/;

function partsOf(schema: Schema): Schema[] {
  const named = schema.$ref && description?.components.schemas[schema.$ref.split('/').at(-1) ?? ''];
  return named ? partsOf(named) : [schema, ...(schema.allOf ?? []).flatMap(partsOf)];
}

function typeOf(value: unknown): string {
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function problemsOf(schema: Schema, value: unknown, at: string): string[] {
  const parts = partsOf(schema);
  if (value === null) return parts.some(({ nullable }) => nullable) ? [] : [`${at} is null`];
  const choices = parts.flatMap((part) => part.oneOf ?? part.anyOf ?? []);
  if (choices.length > 0) {
    const outcomes = choices.map((choice) => unexcused(choice, value, at));
    return outcomes.sort((one, other) => one.length - other.length)[0] ?? [];
  }
  for (const { type, enum: allowed, maximum = Infinity } of parts) {
    if (type && type !== typeOf(value)) return [`${at} is no ${type}`];
    if (allowed?.includes(value) === false || Number(value) > maximum) return [`${at} may not be ${String(value)}`];
  }
  if (Array.isArray(value)) {
    const items = { allOf: parts.flatMap((part) => part.items ?? []) };
    return value.flatMap((entry, index) => problemsOf(items, entry, `${at}[${index}]`));
  }
  if (typeof value !== 'object') return [];
  const isOpen = parts.some((part) => part.additionalProperties) || parts.every((part) => !part.properties);
  const missing = parts.flatMap((part) => part.required ?? []).filter((key) => !(key in value));
  const wrong = Object.entries(value).flatMap(([key, field]) => {
    const allOf = parts.flatMap((part) => part.properties?.[key] ?? []);
    if (allOf.length > 0) return problemsOf({ allOf }, field, `${at}.${key}`);
    return isOpen ? [] : [`${at}.${key} is undeclared`];
  });
  return [...missing.map((key) => `${at}.${key} is missing`), ...wrong];
}

const unexcused = (schema: Schema, value: unknown, at: string) =>
  problemsOf(schema, value, at).filter((problem) => !EXCUSED.test(problem));

const schemaOf = (body?: Body) => Object.values(body?.content ?? {})[0]?.schema;

/** The description gives a folder in a list its mini form, although `fields` extends it. */
function asDeclared(route: string, json: unknown): unknown {
  if (!route.endsWith('/items')) return json;
  const page = json as { entries: Record<string, unknown>[] };
  const entries = page.entries.map((it) => (it.type === 'folder' ? { type: it.type, id: it.id, name: it.name } : it));
  return { ...page, entries };
}

/** Nothing if the description is not at hand. */
export function departures(route: string, query: URLSearchParams, body: unknown, reply: Reply): string[] {
  const [method = '', path = ''] = route.split(' ');
  const operation = description?.paths[path]?.[method.toLowerCase()];
  if (!operation) return description ? [`${route} is not in the description`] : [];
  const problems = [...query].flatMap(([name, given]) => {
    const schema = operation.parameters?.find((one) => one.in === 'query' && one.name === name)?.schema;
    if (!schema) return [`the parameter ${name} is undeclared`];
    const isScalar = schema.type === 'integer' || schema.type === 'boolean';
    return unexcused(schema, schema.type === 'array' ? given.split(',') : isScalar ? JSON.parse(given) : given, name);
  });
  const [asked, status] = [schemaOf(operation.requestBody), reply.status ?? 200];
  if (asked) problems.push(...unexcused(asked, body, 'request'));
  if (status < 400) {
    const [declared, written] = [operation.responses[status], reply.body?.toString() ?? JSON.stringify(reply.json)];
    const schema = schemaOf(declared);
    if (!declared) problems.push(`${status} is undeclared`);
    if (schema) problems.push(...unexcused(schema, asDeclared(route, JSON.parse(written)), 'reply'));
  }
  return problems.map((problem) => `${route}: ${problem}`);
}
