//! What Postern's Google Workspace connectors share.
