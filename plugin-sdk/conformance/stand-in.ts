// What the suite needs of a local imitation of a connector's service.
import type { Service } from './service.ts';

export interface ConnectionForm {
  credential?: string;
  values: Record<string, unknown>;
  backfill_days?: number;
}

/** How an item looks from inside the service. */
export interface Look {
  /** Whether its user still finds it, with its content, where it was put. */
  isInPlace: boolean;
  content?: Buffer;
  /** For a file: `public`, and the address of each outsider who can open it. */
  sharedWith?: string[];
}

/**
 * The service has one organisation, at acme.example, whose user dana@acme.example owns every item. Each method but
 * `look` is something that Dana or the service does behind the connector's back, and must show in its feeds as it
 * would in the real ones. Lists have at most three entries a page, so that a connector has to page.
 *
 * An item goes by its `name`: a file's name, an email's subject, or the first word of a chat message. It keeps that
 * name here when a restore gives it a new id.
 */
export interface StandIn {
  kind: 'email' | 'file' | 'message';
  /** What an admin would type. The suite follows an authorisation page's redirect by itself. */
  connection: ConnectionForm;
  service: Service;
  /** `content` is a whole email, a file's bytes or a message's text. */
  add(name: string, content: Buffer, ageInDays?: number): void | Promise<void>;
  /** Gives a file or a message new content, and moves an email to another folder. */
  change(name: string, content: Buffer): void | Promise<void>;
  /** Deletes it for good. */
  remove(name: string): void | Promise<void>;
  /** For files: with `public`, a link for anyone; otherwise an outsider's address. Leaves the file's dates alone. */
  share?(name: string, audience: string): void;
  /** Refuses the next request to each endpoint, as the service does when it throttles, for about a second. */
  throttle(): void;
  /** No cursor that was handed out so far works any longer, as far as that can happen in the service. */
  expireCursors(): void | Promise<void>;
  /** The same for access tokens. */
  expireTokens(): void;
  look(name: string): Look | Promise<Look>;
  stop(): Promise<void>;
}
