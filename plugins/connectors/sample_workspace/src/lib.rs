//! A connector with made-up files, chat and sign-ins, for the sample tenant.
