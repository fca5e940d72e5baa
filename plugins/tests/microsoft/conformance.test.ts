import { conformance } from '../../../plugin-sdk/conformance/suite.ts';
import { Exchange } from './exchange.ts';
import { Files } from './files.ts';
import { Teams } from './teams.ts';

conformance({ app: 'office365_emails', start: () => new Exchange().start() });
conformance({ app: 'office365_onedrive', start: () => new Files('OneDrive').start() });
conformance({ app: 'office365_sharepoint', start: () => new Files('SharePoint').start() });
conformance({ app: 'ms_teams', start: () => new Teams().start() });
