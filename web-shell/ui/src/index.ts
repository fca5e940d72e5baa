// The contract with panels: adding an export is safe, removing one breaks published plugins.
// A Chakra component needs its recipe in theme/system.ts.
export {
  Badge,
  Box,
  Button,
  Center,
  chakra,
  Flex,
  Grid,
  Heading,
  HStack,
  IconButton,
  Input,
  Kbd,
  Link,
  Menu,
  Portal,
  Spinner,
  Stack,
  Text,
  Textarea,
} from '@chakra-ui/react';

export * from './components/Copy';
export * from './components/DataTable';
export * from './components/Dialog';
export * from './components/EmptyState';
export * from './components/ErrorBoundary';
export * from './components/FieldList';
export * from './components/fields';
export * from './components/Form';
export * from './components/Notice';
export * from './components/PageHeader';
export * from './components/Pager';
export * from './components/ProgressBar';
export * from './components/QrCode';
export * from './components/QueryBoundary';
export * from './components/Section';
export * from './components/TabBar';
export * from './components/Time';
export * from './components/Untrusted';
export * from './format/numbers';
export * from './format/text';
export * from './format/time';
export * from './hooks/useHotkey';
export type * from './panel/types';
export * from './panel/usePanelQuery';
export * from './scan/Findings';
export type * from './scan/types';
export * from './scan/VerdictBadge';
export * from './theme/Provider';
