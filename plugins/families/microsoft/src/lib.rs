//! What Postern's Microsoft 365 connectors share.
