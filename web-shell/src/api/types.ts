// Short names for the generated types that many screens use.
import type { components, paths } from './schema';

export type Schemas = components['schemas'];

export type App = Schemas['App'];
export type AppDetails = Schemas['AppDetails'];
export type Brand = Schemas['Brand'];
export type Condition = Schemas['Condition'];
export type Connection = Schemas['ConnectionStatus'];
export type EmailProfile = Schemas['EmailProfile'];
export type EntityType = Schemas['EntityType'];
export type Field = Schemas['Field'];
export type FileProfile = Schemas['FileProfile'];
export type Membership = Schemas['Access'];
export type MessageProfile = Schemas['MessageProfile'];
export type Permission = Schemas['Permission'];
export type Session = Schemas['SessionInfo'];

/** One of the `rows` that a GET route answers with. */
export type RowOf<Path extends keyof paths> = paths[Path] extends {
  get: { responses: { 200: { content: { 'application/json': { rows: (infer Row)[] } } } } };
}
  ? Row
  : never;
