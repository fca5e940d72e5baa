//! A mail's blocks as plain text and as HTML.

use super::mail::{Block, one_line};
use crate::tenants::Brand;

/// The Content-ID of the brand's logo.
pub const LOGO_ID: &str = "logo@brand";
const CELL: &str = "padding:5px 16px 5px 0;text-align:left;vertical-align:top;border-bottom:1px solid #e4e4e7";

pub fn text(blocks: &[Block], brand: &Brand) -> String {
    let fact = |name: &str, value: &str| format!("{name}: {}", one_line(value));
    let rendered = blocks.iter().map(|block| match block {
        Block::Heading(text) | Block::Paragraph(text) => text.clone(),
        Block::Quote(text) => text.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
        Block::Facts(pairs) => pairs.iter().map(|(name, value)| fact(name, value)).collect::<Vec<_>>().join("\n"),
        Block::Table { columns, rows } => {
            let facts = |row: &Vec<String>| {
                columns.iter().zip(row).map(|(name, value)| fact(name, value)).collect::<Vec<_>>().join("\n")
            };
            rows.iter().map(facts).collect::<Vec<_>>().join("\n\n")
        }
        Block::Link { label, url, .. } => format!("{label}: {url}"),
    });
    format!("{}\n\n-- \n{}\n", rendered.collect::<Vec<_>>().join("\n\n"), brand.name)
}

/// With inline styles and no remote images, as mail programs demand.
pub fn html(blocks: &[Block], brand: &Brand) -> String {
    let accent = brand.readable_accent();
    let logo = match brand.mail_logo() {
        Some(_) => format!(
            "<img src=\"cid:{LOGO_ID}\" alt=\"\" height=\"28\" style=\"vertical-align:middle;margin-right:8px\">"
        ),
        None => String::new(),
    };
    let cell = |text: &String| format!("<td style=\"{CELL}\">{}</td>", escape(text));
    let head = |text: &String| format!("<th style=\"{CELL};color:#52525b;font-weight:normal\">{}</th>", escape(text));
    let table = |rows: Vec<String>| {
        format!("<table style=\"border-collapse:collapse;margin:16px 0\"><tr>{}</tr></table>", rows.join("</tr>\n<tr>"))
    };
    let rendered = blocks.iter().map(|block| match block {
        Block::Heading(text) => format!("<h2 style=\"font-size:17px\">{}</h2>", escape(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", escape(text)),
        Block::Quote(text) => format!(
            "<blockquote style=\"margin:16px 0;padding-left:12px;border-left:3px solid #d4d4d8\">{}</blockquote>",
            escape(text)
        ),
        Block::Facts(pairs) => table(pairs.iter().map(|(name, value)| [head(name), cell(value)].concat()).collect()),
        Block::Table { columns, rows } => {
            let body = rows.iter().map(|row| row.iter().map(cell).collect::<String>());
            table(std::iter::once(columns.iter().map(head).collect::<String>()).chain(body).collect())
        }
        Block::Link { label, url, is_button } => {
            let style = if *is_button {
                format!("display:inline-block;padding:9px 16px;border-radius:6px;text-decoration:none;color:#fff;background:{accent}")
            } else {
                format!("color:{accent}")
            };
            format!("<p><a href=\"{}\" style=\"{style}\">{}</a></p>", escape(url), escape(label))
        }
    });
    format!(
        "<!doctype html>\n<html lang=\"en\"><body style=\"margin:0;padding:24px;font:15px/1.5 system-ui,sans-serif;color:#18181b\">\n\
         <div style=\"max-width:640px\"><p style=\"font-weight:bold;color:{accent}\">{logo}{}</p>\n{}\n</div></body></html>\n",
        escape(&brand.name),
        rendered.collect::<Vec<_>>().join("\n")
    )
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\n', "<br>")
}
