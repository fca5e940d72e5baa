// Fills a tenant's SQLite tables with made-up mail, in SQL: importing a million messages would take half an hour.

import { hash } from 'node:crypto';
import { DatabaseSync } from 'node:sqlite';

export const DAY_MS = 86_400_000;
const SPAN_MS = 365 * DAY_MS;
const SENDERS = 20_000;
const WORDS = `invoice order meeting update report payment shipment contract review budget schedule quote delivery
  account reminder proposal receipt agenda renewal ticket request approval statement forecast interview holiday training
  release outage migration audit survey webinar newsletter offer summary feedback minutes draft signature expenses travel
  inventory supplier customer quarterly weekly urgent final revised pending confirmed overdue annual project launch`;
export const VOCABULARY = WORDS.split(/\s+/);

export const sender = (rank) => `person${rank}@company${rank % 3000}.example`;
export const digest = (number) => hash('sha256', String(number));
/** Every fifth email has an attachment. */
export const ATTACHMENT_EVERY = 5;

/** A number in [0, 1) that depends on nothing but its arguments. */
export function noise(number, salt) {
  let mixed = Math.imul(number ^ Math.imul(salt, 0x9e3779b9), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  return ((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32;
}

function subject(number) {
  const words = [1, 2, 3].map((salt) => VOCABULARY[Math.floor(noise(number, salt) * VOCABULARY.length)]);
  return `Re: ${words.join(' ')} ${100_000 + Math.floor(noise(number, 4) * 900_000)}`;
}

function verdict(number) {
  const draw = noise(number, 6);
  return draw < 0.002 ? 'malware' : draw < 0.02 ? 'phishing' : draw < 0.15 ? 'spam' : 'clean';
}

// Three in ten emails have a second recipient. A few senders write much of the mail: the first, 3.7% of it.
const FILL = `
  INSERT INTO entities (tenant_id, id, entity_type, app_id, provider_id, blob_sha256, size, verdict, scans, received_at, created_at)
    SELECT tenant, id, 'email', 'import', printf('%064d', number), printf('%064d', number), 4000 + number % 90000,
           verdict(number), 1, at, at FROM made;
  INSERT INTO emails (tenant_id, id, subject, subject_fold, from_address, from_address_fold, from_domain, from_name,
                      from_name_fold, addressing, message_id, message_id_fold, own_key, thread_key, sent_at, direction,
                      encryption_status, attachment_count)
    SELECT tenant, id, subject, lower(subject), sender, sender, substr(sender, instr(sender, '@') + 1), 'Robin Ash', 'robin ash',
           '{"to":[{"name":"","address":"user' || (number % 2000) || '@bench.example"}],"cc":[],"bcc":[],"ReplyTo":[]}',
           number || '@mail.example', number || '@mail.example', printf('%024d', number), printf('%024d', number), at,
           'incoming', 'none', number % ${ATTACHMENT_EVERY} = 0 FROM made;
  INSERT INTO email_copies (tenant_id, email_id, id, recipient, recipient_fold, mailbox, name, field, is_internal, is_quarantine)
    SELECT tenant, id, copy, address, address, address, '', 'to', TRUE, FALSE FROM (
      SELECT tenant, id, id + 2 + column1 AS copy, 'user' || ((number + column1) % 2000) || '@bench.example' AS address
      FROM made CROSS JOIN (VALUES (0), (1)) WHERE column1 = 0 OR number % 10 < 3);
  INSERT INTO entities (tenant_id, id, entity_type, app_id, parent_id, size, verdict, scans, received_at, created_at)
    SELECT tenant, id + 1, 'file', 'import', id, 3000, 'clean', 1, at, at FROM made WHERE number % ${ATTACHMENT_EVERY} = 0;
  INSERT INTO files (tenant_id, id, position, name, name_fold, mime_type, md5, sha1, sha256)
    SELECT tenant, id + 1, 0, 'Scan.pdf', 'scan.pdf', 'application/pdf', substr(digest(number), 33), substr(digest(number), 25),
           digest(number) FROM made WHERE number % ${ATTACHMENT_EVERY} = 0;`;

/** Adds that many emails to the database's only tenant, spread over the last year. */
export function fill(path, emails) {
  const db = new DatabaseSync(path);
  db.function('subject', subject);
  db.function('verdict', verdict);
  db.function('digest', digest);
  db.function('sender', (number) => sender(Math.floor(noise(number, 5) ** 3 * SENDERS)));
  db.exec(`
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -200000;
    BEGIN;
    CREATE TEMP TABLE made AS
      WITH RECURSIVE times (number, ms) AS (
        SELECT 0, ${Date.now() - SPAN_MS} UNION ALL
        SELECT number + 1, ms + ${Math.floor(SPAN_MS / emails)} FROM times WHERE number + 1 < ${emails})
      SELECT (SELECT id FROM tenants) AS tenant, number, ms << 21 AS id, ms / 1000 * 1000 AS at,
             subject(number) AS subject, sender(number) AS sender FROM times;
    ${FILL}
    COMMIT;
    PRAGMA journal_mode = WAL;`);
  db.close();
}
