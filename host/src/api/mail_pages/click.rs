//! Where a rewritten link leads: on to its destination, to a warning, or to a refusal.

use std::net::SocketAddr;

use axum::{
    extract::{ConnectInfo, Path, RawQuery},
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Redirect, Response},
};

use super::layout::{Page, Tone};
use crate::{
    api::{State, brands::HostName},
    error::Result,
    safeguards::clicks::{self, ClickOutcome, Judgement, Visitor},
    scan::Verdict,
};

const MAX_SHOWN_CHARS: usize = 300;

pub async fn follow(
    node: State,
    host: HostName,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    method: Method,
    headers: HeaderMap,
    Path(token): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let named =
        url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().find(|(name, _)| name == "u");
    let url = named.map(|(_, url)| url).unwrap_or_default();
    let Some((tenant, copy)) = super::admit(&node, &token, &url).await?.filter(|_| url.starts_with("http")) else {
        return Ok(Page::invalid_link(&host.brand(&node).await?).into_response());
    };
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let visitor = Visitor {
        address: peer.ip(),
        user_agent: header("user-agent"),
        is_navigation: method != Method::HEAD
            && header("accept").contains("text/html")
            && header("sec-purpose").is_empty(),
        has_confirmed: method == Method::POST,
    };
    let Judgement { outcome, verdict, reason } = clicks::follow(&node, &tenant, copy, &url, &visitor).await?;
    let (brand, shown) = (&tenant.config.brand, url.chars().take(MAX_SHOWN_CHARS).collect::<String>());
    let page = match outcome {
        ClickOutcome::Redirected | ClickOutcome::Proceeded => return Ok(Redirect::to(&url).into_response()),
        ClickOutcome::Warned => Page::new(brand, Tone::Warning, "This link may not be safe")
            .quote(&shown)
            .paragraph(reason.as_deref().unwrap_or("It looks suspicious."))
            .paragraph("Go on only if you expected it, and enter no password there.")
            .button("Continue anyway"),
        ClickOutcome::Blocked => {
            let harm = if verdict == Verdict::Malware {
                "It could infect your device."
            } else {
                "It could steal your password or your money."
            };
            Page::new(brand, Tone::Danger, "This link is blocked")
                .status(StatusCode::FORBIDDEN)
                .quote(&shown)
                .paragraph(format!("{harm} {}", reason.unwrap_or_default()).trim_end())
                .paragraph("If you opened it earlier, or think that this is a mistake, tell your security team.")
        }
    };
    Ok(page.into_response())
}
