// Version 1 of Postern's panel API: what `@postern/ui` gives a panel, and what the shell passes to it.
// It needs only @types/react. Point the compiler at it with "paths": { "@postern/ui": ["./postern-ui.d.ts"] }.
import type { AriaAttributes, ComponentType, CSSProperties, MouseEventHandler, ReactNode } from 'react';

// Scan results

export type Verdict =
  'malware' | 'phishing' | 'dlp' | 'suspicious' | 'spam' | 'not_scanned' | 'graymail' | 'clean' | 'pending';

export type Severity = 'info' | 'low' | 'medium' | 'high';

export interface Finding {
  code: string;
  severity: Severity;
  summary: string;
  /** Taken from the scanned content, so hostile: draw it with `Untrusted`. */
  evidence: Record<string, unknown>;
}

export interface ScanResult {
  tool: string;
  verdict: Verdict;
  findings: Finding[];
}

// What a panel may read. Times are RFC 3339.

export interface AppStatus {
  state: 'enabled' | 'disabled' | 'display_only';
  connections: ConnectionStatus[];
}

export interface ConnectionStatus {
  id: string;
  label: string;
  health: 'ok' | 'failing' | 'needs_authorization' | 'needs_person';
  last_sync_at: string | null;
  streams: StreamStatus[];
}

export interface StreamStatus {
  id: string;
  label: string;
  /** Items fetched so far. */
  fetched: number;
  /** What is left of the backfill. */
  remaining: number;
  last_sync_at: string | null;
  error: string | null;
}

export interface LogLine {
  at: string;
  level: string;
  message: string;
}

export type EntitySummary =
  | { type: 'email'; verdict: Verdict; subject: string; from: string; to: string[]; message_id: string | null }
  | { type: 'file'; verdict: Verdict; name: string; size: number; media_type: string }
  | { type: 'message'; verdict: Verdict; from: string; channel: string };

export interface Attachment {
  name: string;
  size: number;
  media_type: string;
  verdict: Verdict;
}

/** Each route and its reply. A route takes no parameters: it is about the panel's own app, or the entity at hand. */
export interface PanelRoutes {
  app: AppStatus;
  'app/log': LogLine[];
  /** This and those below work only in `profile_tab` and `scan_details`. */
  entity: EntitySummary;
  /** The current results of this plugin's own tools. */
  'entity/results': ScanResult[];
  /** Empty for a file or a chat message. */
  'entity/attachments': Attachment[];
  /** What this plugin, as the entity's connector, reported as its `particulars`. Hostile, like evidence. */
  'entity/particulars': Record<string, unknown>;
}

/** Reads with the rights of the person who is signed in. Rejects any route that is not in `PanelRoutes`. */
export type PanelRequest = <Route extends keyof PanelRoutes>(route: Route) => Promise<PanelRoutes[Route]>;

// What the default export of a panel receives, by slot

export interface PanelProps {
  apiVersion: 1;
  app: { name: string; label: string; version: string };
  request: PanelRequest;
}

export interface EntityRef {
  type: 'email' | 'file' | 'message';
  id: string;
}

export type AppPagePanelProps = PanelProps;

export type DashboardWidgetPanelProps = PanelProps;

export interface ProfileTabPanelProps extends PanelProps {
  entity: EntityRef;
}

export interface ScanDetailsPanelProps extends PanelProps {
  entity: EntityRef;
  result: ScanResult;
}

export interface EventEvidencePanelProps extends PanelProps {
  finding: Finding;
}

// Loading

export interface QueryState<T> {
  data: T | undefined;
  error: Error | null;
  isFetching: boolean;
  refetch: () => unknown;
}

/** Reads a route, and again every `refreshMs` if that is given. Hand the result to `QueryBoundary`. */
export function usePanelQuery<Route extends keyof PanelRoutes>(
  request: PanelRequest,
  route: Route,
  refreshMs?: number,
): QueryState<PanelRoutes[Route]>;

/** Draws the loading and error states, and `children` once there is data. */
export function QueryBoundary<T>(props: {
  query: QueryState<T>;
  lines?: number;
  children: (data: T) => ReactNode;
}): ReactNode;

// Layout and text

type Spacing = `${'p' | 'm'}${'' | 'x' | 'y' | 't' | 'b' | 's' | 'e'}` | 'gap' | 'rowGap' | 'columnGap';
type Sizing = 'w' | 'h' | 'minW' | 'maxW' | 'minH' | 'maxH' | 'flex' | 'flexShrink';
type Painting = 'color' | 'bg' | 'colorPalette' | 'rounded' | 'borderColor' | `border${'' | 'Top' | 'Bottom'}Width`;
type Lettering = 'fontSize' | 'fontWeight' | 'fontFamily' | 'textAlign' | 'whiteSpace';

/** Each takes a CSS value or a token of the theme: `gap="2"`, `color="fg.muted"`, `bg="bg.subtle"`, `fontSize="xs"`. */
export interface StyleProps extends Partial<Record<Spacing | Sizing | Painting | Lettering, string>>, AriaAttributes {
  as?: 'div' | 'span' | 'p' | 'ul' | 'ol' | 'li' | 'strong' | 'code' | 'pre' | 'h3' | 'h4' | 'section';
  role?: string;
  title?: string;
  truncate?: boolean;
  style?: CSSProperties;
  children?: ReactNode;
}

export interface FlexProps extends StyleProps {
  align?: string;
  justify?: string;
  wrap?: 'wrap' | 'nowrap';
  direction?: 'row' | 'column';
}

export const Box: ComponentType<StyleProps>;
export const Flex: ComponentType<FlexProps>;
export const Stack: ComponentType<FlexProps>;
export const HStack: ComponentType<FlexProps>;
export const Grid: ComponentType<StyleProps & { templateColumns?: string }>;
export const Text: ComponentType<StyleProps>;
export const Heading: ComponentType<StyleProps & { size?: 'xs' | 'sm' | 'md' | 'lg' }>;
export const Badge: ComponentType<StyleProps & { variant?: 'subtle' | 'outline' | 'solid' }>;
export const Button: ComponentType<StyleProps & { onClick?: MouseEventHandler; disabled?: boolean; loading?: boolean }>;

/** Text that a stranger wrote. It cannot reorder its neighbours, and its invisible characters are shown. */
export const Untrusted: ComponentType<Omit<StyleProps, 'children'> & { children: string; mono?: boolean }>;

// Components

export const Notice: ComponentType<{ tone?: 'info' | 'success' | 'warning' | 'error'; children: ReactNode }>;
export const EmptyState: ComponentType<{ title: string; action?: ReactNode; children?: ReactNode }>;
export const FieldList: ComponentType<{ labelWidth?: string; children: ReactNode }>;
export const FieldItem: ComponentType<{ label: ReactNode; children?: ReactNode }>;
export const Time: ComponentType<{ value: string; relative?: boolean }>;
export const ProgressBar: ComponentType<{ label: string; value: number; max: number }>;
export const VerdictBadge: ComponentType<{ verdict: Verdict }>;

/** Where `renderEvidence` returns undefined, a finding's evidence is listed field by field. */
export const Findings: ComponentType<{ findings: Finding[]; renderEvidence?: (finding: Finding) => ReactNode }>;

export interface Column<Row> {
  id: string;
  header: string;
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: string;
  align?: 'start' | 'end';
}

export function DataTable<Row>(props: {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row, index: number) => string;
  empty?: ReactNode;
  /** Below this width the table scrolls sideways. */
  minWidth?: string;
}): ReactNode;

// Formatting

/** "1 email", "6,046 emails". */
export function formatCount(count: number, one: string, many?: string): string;
export function formatSize(bytes: number): string;
export function formatValue(value: unknown): string;
/** "link_text" becomes "Link text". */
export function humanise(id: string): string;
