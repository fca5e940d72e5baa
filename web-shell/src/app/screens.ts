import {
  BellRing,
  Blocks,
  BookUser,
  Building2,
  CalendarClock,
  ChartColumn,
  Earth,
  File,
  Handshake,
  History,
  Hourglass,
  KeyRound,
  Layers,
  LayoutDashboard,
  ListChecks,
  ListFilter,
  ListTodo,
  LogIn,
  Mail,
  MailQuestion,
  MessagesSquare,
  Network,
  Palette,
  ScrollText,
  Send,
  Server,
  ShieldCheck,
  ShieldX,
  Siren,
  TextSearch,
  ToggleRight,
  UserRoundCheck,
  UserRoundCog,
  Users,
  Waypoints,
  Webhook,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Permission } from '../api/types';

export interface Screen {
  path: string;
  load: () => Promise<{ default: ComponentType }>;
  /** Its entry in the navigation, which keeps the order of these lists. */
  nav?: { label: string; icon: LucideIcon; group?: string };
}

export interface TenantScreen extends Screen {
  permission: Permission;
}

/** Under /t/NAME/. A member's start page is the first entry that their role may see. */
export const TENANT_SCREENS: TenantScreen[] = [
  {
    path: 'events',
    permission: 'events.read',
    nav: { label: 'Events', icon: Siren },
    load: () => import('../events/EventsPage'),
  },
  { path: 'events/:id', permission: 'events.read', load: () => import('../events/EventPage') },
  {
    path: 'dashboards',
    permission: 'entities.read',
    nav: { label: 'Dashboards', icon: ChartColumn },
    load: () => import('../dashboards/ListPage'),
  },
  { path: 'dashboards/main', permission: 'entities.read', load: () => import('../dashboards/MainPage') },
  { path: 'dashboards/summary', permission: 'entities.read', load: () => import('../dashboards/SummaryPage') },
  { path: 'dashboards/apps/:app', permission: 'entities.read', load: () => import('../dashboards/AppDashboardPage') },
  {
    path: 'dashboards/shadow-it',
    permission: 'entities.read',
    load: () => import('../dashboards/shadow/ShadowAppsPage'),
  },
  {
    path: 'dashboards/shadow-it/:id',
    permission: 'entities.read',
    load: () => import('../dashboards/shadow/ShadowAppPage'),
  },
  {
    path: 'emails',
    permission: 'entities.read',
    nav: { label: 'Emails', icon: Mail },
    load: () => import('../email/EmailListPage'),
  },
  { path: 'emails/:id/:tab?', permission: 'entities.read', load: () => import('../email/EmailPage') },
  {
    path: 'requests',
    permission: 'events.read',
    nav: { label: 'Restore requests', icon: MailQuestion },
    load: () => import('../requests/RequestsPage'),
  },
  {
    path: 'files',
    permission: 'entities.read',
    nav: { label: 'Files', icon: File },
    load: () => import('../file/FileListPage'),
  },
  {
    path: 'messages',
    permission: 'entities.read',
    nav: { label: 'Chat messages', icon: MessagesSquare },
    load: () => import('../message/MessageListPage'),
  },
  { path: 'messages/:id/:tab?', permission: 'entities.read', load: () => import('../message/MessagePage') },
  {
    path: 'users/:id',
    permission: 'directory.read',
    load: async () => ({ default: (await import('../people/PersonPage')).UserPage }),
  },
  {
    path: 'groups/:id',
    permission: 'directory.read',
    load: async () => ({ default: (await import('../people/PersonPage')).GroupPage }),
  },
  {
    path: 'queries',
    permission: 'entities.read',
    nav: { label: 'Queries', icon: TextSearch },
    load: () => import('../query/saved/SavedPage'),
  },
  { path: 'queries/:id', permission: 'entities.read', load: () => import('../query/builder/BuilderPage') },
  {
    path: 'heat-map',
    permission: 'entities.read',
    nav: { label: 'Login heat map', icon: Earth },
    load: () => import('../logins/HeatMapPage'),
  },
  { path: 'files/:id/:tab?', permission: 'entities.read', load: () => import('../file/FilePage') },
  {
    path: 'tasks',
    permission: 'entities.read',
    nav: { label: 'Tasks', icon: ListTodo },
    load: () => import('../tasks/TasksPage'),
  },
  {
    path: 'reports',
    permission: 'queries.export',
    nav: { label: 'Reports', icon: CalendarClock },
    load: () => import('../reports/ReportsPage'),
  },
  { path: 'tasks/:id', permission: 'entities.read', load: () => import('../tasks/TaskPage') },
  {
    path: 'quarantine',
    permission: 'entities.read',
    nav: { label: 'Quarantine', icon: ShieldX },
    load: () => import('../quarantine/QuarantinePage'),
  },
  {
    path: 'policies',
    permission: 'policies.read',
    nav: { label: 'Policies', icon: ShieldCheck },
    load: () => import('../policies/PoliciesPage'),
  },
  { path: 'policies/:app/:id', permission: 'policies.read', load: () => import('../policies/PolicyPage') },
  {
    path: 'exceptions',
    permission: 'exceptions.read',
    nav: { label: 'Exceptions', icon: ListFilter },
    load: () => import('../exceptions/ExceptionsPage'),
  },
  { path: 'exceptions/:tool', permission: 'exceptions.read', load: () => import('../exceptions/ExceptionsPage') },
  { path: 'find', permission: 'entities.read', load: () => import('../email/FindPage') },
  {
    path: 'overview',
    permission: 'apps.read',
    nav: { label: 'Overview', icon: LayoutDashboard, group: 'Apps' },
    load: () => import('../apps/OverviewPage'),
  },
  {
    path: 'apps',
    permission: 'apps.read',
    nav: { label: 'App Store', icon: Blocks, group: 'Apps' },
    load: () => import('../apps/StorePage'),
  },
  { path: 'apps/:app/:tab?', permission: 'apps.read', load: () => import('../apps/AppPage') },
  {
    path: 'stack',
    permission: 'apps.read',
    nav: { label: 'Security Stack', icon: Layers, group: 'Apps' },
    load: () => import('../apps/StackPage'),
  },
  {
    path: 'gateway',
    permission: 'policies.read',
    nav: { label: 'Gateway', icon: Waypoints, group: 'Apps' },
    load: () => import('../gateway/GatewayPage'),
  },
  { path: 'gateway/:tab', permission: 'policies.read', load: () => import('../gateway/GatewayPage') },
  {
    path: 'settings/organisation',
    permission: 'tenant.manage',
    nav: { label: 'Organisation', icon: Building2, group: 'Settings' },
    load: () => import('../settings/OrganisationPage'),
  },
  {
    path: 'settings/features',
    permission: 'tenant.manage',
    nav: { label: 'Features', icon: ToggleRight, group: 'Settings' },
    load: () => import('../settings/FeaturesPage'),
  },
  {
    path: 'settings/members',
    permission: 'members.manage',
    nav: { label: 'Members', icon: Users, group: 'Settings' },
    load: () => import('../settings/MembersPage'),
  },
  {
    path: 'settings/sign-in',
    permission: 'members.manage',
    nav: { label: 'Sign-in', icon: LogIn, group: 'Settings' },
    load: () => import('../settings/SignInSettingsPage'),
  },
  {
    path: 'settings/roles',
    permission: 'members.manage',
    nav: { label: 'Roles', icon: UserRoundCog, group: 'Settings' },
    load: () => import('../settings/RolesPage'),
  },
  {
    path: 'settings/directory',
    permission: 'directory.read',
    nav: { label: 'Directory', icon: BookUser, group: 'Settings' },
    load: () => import('../settings/DirectoryPage'),
  },
  {
    path: 'settings/end-users',
    permission: 'policies.manage',
    nav: { label: 'End users', icon: UserRoundCheck, group: 'Settings' },
    load: () => import('../requests/PortalSettingsPage'),
  },
  {
    path: 'settings/alerts',
    permission: 'policies.manage',
    nav: { label: 'Alerts and reporting', icon: BellRing, group: 'Settings' },
    load: () => import('../events/SettingsPage'),
  },
  {
    path: 'settings/plan',
    permission: 'policies.read',
    nav: { label: 'Plan and training', icon: Handshake, group: 'Settings' },
    load: () => import('../settings/ServicePage'),
  },
  {
    path: 'settings/retention',
    permission: 'tenant.manage',
    nav: { label: 'Retention', icon: Hourglass, group: 'Settings' },
    load: () => import('../settings/RetentionPage'),
  },
  {
    path: 'settings/tokens',
    permission: 'tokens.manage',
    nav: { label: 'API tokens', icon: KeyRound, group: 'Settings' },
    load: () => import('../settings/TokensPage'),
  },
  {
    path: 'settings/webhooks',
    permission: 'webhooks.manage',
    nav: { label: 'Webhooks', icon: Webhook, group: 'Settings' },
    load: () => import('../webhooks/WebhooksPage'),
  },
  { path: 'settings/webhooks/:id', permission: 'webhooks.manage', load: () => import('../webhooks/WebhookPage') },
  {
    path: 'settings/outbox',
    permission: 'audit.read',
    nav: { label: 'Outbox', icon: Send, group: 'Settings' },
    load: () => import('../reports/OutboxPage'),
  },
  {
    path: 'settings/audit',
    permission: 'audit.read',
    nav: { label: 'Audit log', icon: ScrollText, group: 'Settings' },
    load: () => import('../settings/AuditPage'),
  },
];

/** Under /operator/. */
export const OPERATOR_SCREENS: Screen[] = [
  { path: 'start', nav: { label: 'Get started', icon: ListChecks }, load: () => import('../operator/ChecklistPage') },
  { path: 'tenants', nav: { label: 'Tenants', icon: Network }, load: () => import('../operator/TenantsPage') },
  { path: 'tenants/:name/:tab?', load: () => import('../operator/tenant/TenantPage') },
  {
    path: 'deployment',
    nav: { label: 'Deployment', icon: Server },
    load: () => import('../operator/deployment/DeploymentPage'),
  },
  { path: 'brands', nav: { label: 'Brands', icon: Palette }, load: () => import('../operator/brands/BrandsPage') },
  { path: 'brands/:id', load: () => import('../operator/brands/BrandPage') },
  { path: 'relay', nav: { label: 'Mail relay', icon: Send }, load: () => import('../reports/RelayPage') },
  { path: 'audit', nav: { label: 'Portal log', icon: History }, load: () => import('../operator/AuditPage') },
];
