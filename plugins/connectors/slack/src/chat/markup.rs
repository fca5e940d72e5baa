//! From Slack's markup to plain text, and back.

use postern_plugin_sdk::{Fields, Value};

/// Where blocks and attachments keep what readers see or can open.
const READABLE: [&str; 7] = ["pretext", "title", "title_link", "text", "value", "url", "from_url"];

/// Its text, and whatever its blocks and attachments add to that.
pub fn whole_text(message: &Value) -> String {
    let mut whole = plain(message.text("text"));
    // An app's `text` may be only a summary. A person's says all that their rich text does.
    let is_repeated = !whole.is_empty() && !message.has("bot_id");
    let blocks = message.list("blocks").iter().filter(|block| !is_repeated || block.text("type") != "rich_text");
    for part in blocks.chain(message.list("attachments")) {
        add_readable(part, &mut whole);
    }
    whole
}

fn add_readable(part: &Value, whole: &mut String) {
    for text in READABLE.iter().map(|key| plain(part.text(key))) {
        if !whole.contains(&text) {
            whole.push_str(if whole.is_empty() { "" } else { "\n" });
            whole.push_str(&text);
        }
    }
    match part {
        Value::Array(parts) => parts.iter().for_each(|inner| add_readable(inner, whole)),
        Value::Object(parts) => parts.values().for_each(|inner| add_readable(inner, whole)),
        _ => {}
    }
}

fn plain(mut marked: &str) -> String {
    let mut text = String::new();
    while let Some((before, (inside, after))) =
        marked.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?)))
    {
        text.push_str(before);
        text.push_str(&reference(inside));
        marked = after;
    }
    (text + marked).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// What stands between angle brackets: a link, a user, a channel or a special mention.
fn reference(inside: &str) -> String {
    let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
    match (target.chars().next(), label) {
        (Some('!'), "") => target.replacen('!', "@", 1),
        (_, "") => target.into(),
        (Some(sign @ ('@' | '#')), _) => format!("{sign}{label}"),
        (Some('!'), _) => label.into(),
        _ if label == target || target.strip_prefix("mailto:") == Some(label) => label.into(),
        _ => format!("{label} ({target})"),
    }
}

/// So that text which is posted again can mention nobody.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
