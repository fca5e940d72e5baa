// Checks an exchange against Google's discovery documents.
import type { Request } from '../../../plugin-sdk/conformance/service.ts';
import { descriptionOf } from '../description.ts';
import { parseFields, type Selection } from './fields.ts';

interface Schema {
  $ref?: string;
  type?: string;
  enum?: string[];
  minimum?: string;
  maximum?: string;
  required?: boolean;
  deprecated?: boolean;
  location?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
}

interface Method {
  path: string;
  httpMethod: string;
  scopes: string[];
  parameters?: Record<string, Schema>;
  request?: Schema;
  response?: Schema;
}

interface Resource {
  methods?: Record<string, Method>;
  resources?: Record<string, Resource>;
}

interface Document extends Resource {
  servicePath: string;
  parameters: Record<string, Schema>;
  schemas: Record<string, Schema>;
}

const methodsOf = ({ methods = {}, resources = {} }: Resource): Method[] => [
  ...Object.values(methods),
  ...Object.values(resources).flatMap(methodsOf),
];

const METHODS = ['gmail.v1', 'drive.v3', 'admin.directory_v1', 'admin.reports_v1']
  .flatMap((name) => descriptionOf(`${name}.json`) ?? [])
  .map((text) => JSON.parse(text.toString()) as Document)
  .flatMap((document) =>
    methodsOf(document).map((method) => {
      const pattern = new RegExp(`^(/upload)?/${document.servicePath}${method.path.replace(/\{[^}]+}/g, '[^/]+')}$`);
      return { document, method, pattern };
    }),
  )
  // A path such as `v1/{+name}` would match nearly anything.
  .filter(({ method }) => !method.path.includes('{+'));

function departures(document: Document, given: Schema, value: unknown, at: string): string[] {
  const schema = given.$ref ? (document.schemas[given.$ref] ?? {}) : given;
  if (value === undefined || schema.type === 'any') return [];
  const type = Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  if (value === null || type !== schema.type) return [`${at} is no ${schema.type}`];
  if (typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const described = schema.items ?? schema.properties?.[key] ?? schema.additionalProperties;
    return described ? departures(document, described, inner, `${at}.${key}`) : [`${at}.${key} is not described`];
  });
}

function isAllowed(parameter: Schema | undefined, value: string): boolean {
  if (!parameter || parameter.deprecated || parameter.enum?.includes(value) === false) return false;
  if (parameter.type === 'boolean') return ['true', 'false'].includes(value);
  const [least, most] = [Number(parameter.minimum ?? 0), Number(parameter.maximum ?? Infinity)];
  return parameter.type !== 'integer' || (Number(value) >= least && Number(value) <= most);
}

/** The paths in a `fields` parameter that the answer's schema lacks. */
function unknownFields(document: Document, given: Schema, selection: Selection): string[] {
  const schema = given.$ref ? (document.schemas[given.$ref] ?? {}) : given;
  if (schema.items) return unknownFields(document, schema.items, selection);
  return [...selection].flatMap(([name, inner]) => {
    const property = schema.properties?.[name];
    return property ? unknownFields(document, property, inner).map((rest) => `${name}/${rest}`) : [name];
  });
}

/** What is wrong with it. Nothing, where the documents are not at hand. */
export function faultsOf(request: Request, scope: string, answer: unknown): string[] {
  const { pathname, searchParams } = request.url;
  // There is no document for the Drive Labels API.
  if (METHODS.length === 0 || pathname.startsWith('/v2/labels')) return [];
  const found = METHODS.find(({ method, pattern }) => method.httpMethod === request.method && pattern.test(pathname));
  if (!found) return [`${request.method} ${pathname} is not described`];
  const { document, method } = found;
  const parameters = { ...document.parameters, ...method.parameters };
  const selection = parseFields(searchParams.get('fields') ?? '');
  const isJson = request.headers['content-type'] === 'application/json';
  const body: unknown = isJson ? JSON.parse(request.body.toString()) : undefined;
  return [
    ...(method.scopes.includes(scope) ? [] : [`${scope} does not allow it`]),
    ...[...searchParams].filter(([name, value]) => !isAllowed(parameters[name], value)).map((pair) => pair.join('=')),
    ...Object.entries(parameters)
      .filter(([name, { required, location }]) => required && location === 'query' && !searchParams.has(name))
      .map(([name]) => `${name} is missing`),
    ...unknownFields(document, method.response ?? {}, selection).map((name) => `there is no field ${name}`),
    ...departures(document, method.request ?? { type: 'object' }, body, 'request'),
    ...departures(document, method.response ?? {}, answer, 'response'),
  ].map((fault) => `${request.method} ${pathname}: ${fault}`);
}
