//! Each is asked for alone, as one scope that was not delegated fails a whole request for a token.

pub const USERS: &str = "https://www.googleapis.com/auth/admin.directory.user.readonly";
pub const GROUPS: &str = "https://www.googleapis.com/auth/admin.directory.group.readonly";
pub const SECURITY: &str = "https://www.googleapis.com/auth/admin.directory.user.security";
pub const AUDIT: &str = "https://www.googleapis.com/auth/admin.reports.audit.readonly";
pub const READ_MAIL: &str = "https://www.googleapis.com/auth/gmail.readonly";
pub const LABEL_MAIL: &str = "https://www.googleapis.com/auth/gmail.modify";
pub const DELETE_MAIL: &str = "https://mail.google.com/";
pub const READ_FILES: &str = "https://www.googleapis.com/auth/drive.readonly";
pub const CHANGE_FILES: &str = "https://www.googleapis.com/auth/drive";
pub const FILE_LABELS: &str = "https://www.googleapis.com/auth/drive.admin.labels.readonly";
