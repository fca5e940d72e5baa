import { formatCount, VERDICTS } from '@postern/ui';
import { unwrap } from '../api/client';
import type { Schemas } from '../api/types';
import { DIRECTIONS } from '../email/direction';
import { useTenant, useTenantQuery } from '../tenant/context';

export type AppPolicies = Schemas['AppPolicies'];
export type Draft = Required<Schemas['PolicyDraft']>;
export type Rule = Schemas['PolicyRule'];
export type RuleAction = Schemas['RuleAction'];
export type RuleCondition = Schemas['RuleCondition'];
export type Scope = Schemas['PolicyScope'];
export type Treatment = Schemas['Treatment'];

/** The strictest first. */
export const TREATMENTS: Record<Treatment, { label: string; done: string; palette: string }> = {
  quarantine: { label: 'Quarantine', done: 'Quarantined', palette: 'red' },
  tombstone: { label: 'Replace by a notice', done: 'Replaced', palette: 'red' },
  vault: { label: 'Move to the vault', done: 'Moved to the vault', palette: 'red' },
  remove_outsiders: { label: 'Remove outside access', done: 'Outside access removed', palette: 'orange' },
  remove_public_link: { label: 'Remove the public link', done: 'Public link removed', palette: 'orange' },
  junk: { label: 'Move to junk', done: 'Moved to junk', palette: 'orange' },
  subject_tag: { label: 'Tag the subject', done: 'Subject tagged', palette: 'yellow' },
  header: { label: 'Add a header', done: 'Header added', palette: 'blue' },
  deliver: { label: 'Deliver', done: 'Delivered', palette: 'gray' },
};

export const ALL_TREATMENTS = Object.keys(TREATMENTS) as Treatment[];

/** A file or a message is in its place already, so there is nothing to deliver. */
export const treatmentIn = (app: AppPolicies, treatment: Treatment) =>
  treatment === 'deliver' && !app.has_mail
    ? { ...TREATMENTS.deliver, label: 'Leave it alone', done: 'Left alone' }
    : TREATMENTS[treatment];

/** Those that the app offers, the strictest first. */
export const treatmentsOf = (app: AppPolicies) => ALL_TREATMENTS.filter((treatment) => app.actions.includes(treatment));

/** From the details of a `copy.judged` or `item.judged` entry of the audit log. */
export function describeJudgement({ policy, mode, action }: Record<string, unknown>) {
  const treatment = TREATMENTS[action as Treatment].label.toLowerCase();
  return `Policy “${String(policy)}” ${mode === 'protect' ? 'says:' : 'only monitors, and would'} ${treatment}`;
}

export const MODES: Record<Schemas['Mode'], string> = { monitor: 'Monitor', protect: 'Protect' };

export const NOT_SCANNED: Record<Schemas['NotScanned'], string> = {
  retry: 'Retry, then hold',
  hold: 'Hold',
  deliver: 'Deliver',
};

export function usePolicies() {
  return useTenantQuery(['policies'], async (api) => (await unwrap(api.GET('/api/v1/protection/policies'))).apps);
}

export function useGroups() {
  return useTenantQuery(
    ['policy groups'],
    async (api) => (await unwrap(api.GET('/api/v1/directory'))).entries.filter(({ kind }) => kind === 'group'),
    { enabled: useTenant().can('directory.read') },
  );
}

export function toDraft(policy: Schemas['PolicyDraft']) {
  const { app_id, name, mode, rules, scope = {}, not_scanned = 'retry', safeguards = {} } = policy;
  return { app_id, name, mode, rules, scope, not_scanned, safeguards } satisfies Draft;
}

/** What a new policy starts from: the default one, with the strictest hold that the app has. */
export function firstDraft(app: AppPolicies): Draft {
  const usual = toDraft({ ...app.default_policy, name: app.policies.length > 0 ? '' : 'Everyone' });
  const hold = (['quarantine', 'tombstone', 'vault'] as const).find((type) => app.actions.includes(type));
  if (hold === 'quarantine') return usual;
  const rules = hold ? usual.rules.map((rule) => ({ ...rule, name: 'Hold malware', actions: [{ type: hold }] })) : [];
  return { ...usual, rules, not_scanned: 'deliver' };
}

export function describeScope(
  app: AppPolicies,
  { users = [], groups = [], directions = [] }: Scope,
  names: Map<string, string>,
) {
  const people = [
    ...groups.map((id) => names.get(id) ?? 'A removed group'),
    ...(users.length > 2 ? [formatCount(users.length, 'user')] : users),
  ];
  const ways = directions.map((direction) => DIRECTIONS[direction].toLowerCase()).join(' and ');
  const who = people.join(', ') || 'Everyone';
  if (!app.has_mail) return who;
  return `${who}${ways ? `: ${ways} mail` : ', in every direction'}`;
}

/** "Quarantine: malware, phishing", for each treatment that a verdict leads to. */
export function summariseRules(app: AppPolicies, rules: Rule[]) {
  return ALL_TREATMENTS.flatMap((treatment) => {
    const causes = rules
      .filter(({ actions }) => actions.some(({ type }) => type === treatment))
      .flatMap(({ name, conditions: [first, ...rest] = [] }) =>
        first?.type === 'verdict' && rest.length === 0
          ? first.any_of.map((verdict) => VERDICTS[verdict].label.toLowerCase())
          : [`“${name}”`],
      );
    return causes.length > 0 ? [`${treatmentIn(app, treatment).label}: ${causes.join(', ')}`] : [];
  });
}

export const replaceAt = <T>(list: T[], at: number, ...items: T[]) => list.toSpliced(at, 1, ...items);
