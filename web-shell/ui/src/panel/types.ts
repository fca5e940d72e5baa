// The published typings are the one definition of the panel API.
export type {
  AppPagePanelProps,
  AppStatus,
  Attachment,
  ConnectionStatus,
  DashboardWidgetPanelProps,
  EntityRef,
  EntitySummary,
  EventEvidencePanelProps,
  LogLine,
  PanelProps,
  PanelRequest,
  PanelRoutes,
  ProfileTabPanelProps,
  ScanDetailsPanelProps,
  StreamStatus,
} from '../../../../web-plugins/postern-ui';
