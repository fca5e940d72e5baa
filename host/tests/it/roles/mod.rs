//! Custom roles, scoped tokens, what narrow roles are shown, the audit log's search, webhooks and notifications.

mod audit;
mod disclosure;
mod granting;
mod notifications;
mod webhooks;

use serde_json::Value;

const LINK: &str = "https://paypa1.com/login/open-sesame";

/// What the anti-phishing engine catches.
fn phishing(to: &str) -> String {
    format!(
        "From: PayPal <service@paypa1.com>\r\nTo: {to}@acme.example\r\nSubject: Your account is suspended\r\n\
         Content-Type: text/html\r\n\r\n<p>Verify your account today, or it will be closed for good: \
         <a href=\"{LINK}\">https://www.paypal.com/</a></p>\r\n"
    )
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

/// One field of each row.
fn each<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| text(&row[field])).collect()
}
