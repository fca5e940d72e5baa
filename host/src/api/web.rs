//! The shell and the plugins' panels, under a strict content security policy.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};

use postern_registry::PANEL_FOLDER;

use super::{State, brands::HostName, extract::Path};
use crate::{
    access::secrets,
    brands::Brand,
    embedded::{HOW_TO_BUILD, Shell},
    error::{Error, Result},
    mailer::escape,
    node::Node,
};

const NONCE_PLACEHOLDER: &str = "__CSP_NONCE__";
const HEAD_PLACEHOLDER: &str = "<title></title>";
const FRAME_PATH: &str = "/panel-frame";
const FRAME_PAGE: &str = "panel-frame.html";
pub const FOREVER: &str = "public, max-age=31536000, immutable";

pub fn routes() -> Router<Arc<Node>> {
    Router::new()
        .route("/plugins/{plugin}/{digest}/{*file}", get(plugin_file))
        .route(FRAME_PATH, get(panel_frame))
        .fallback(shell)
}

/// A panel's file or the icon. The URL changes with the package's content, so it can be cached for ever.
async fn plugin_file(node: State, Path((id, digest, name)): Path<(String, String, String)>) -> Result<Response> {
    let plugin = node.catalogue.by_digest(&node.store, &id, &digest).await?;
    let shown =
        plugin.filter(|plugin| name.starts_with(PANEL_FOLDER) || plugin.manifest().icon.as_ref() == Some(&name));
    let bytes = shown.as_ref().and_then(|plugin| plugin.package.file(&name)).ok_or_else(|| Error::not_found("file"))?;
    Ok(static_file(&name, bytes.to_vec(), FOREVER))
}

/// The page in which an untrusted panel runs: no origin, and so no cookies; no requests; only scripts from here.
async fn panel_frame(headers: HeaderMap) -> Result<Response> {
    let (assets, plugins) = (own_source(&headers, "/assets/"), own_source(&headers, "/plugins/"));
    page(FRAME_PAGE, None, |nonce| {
        format!(
            "sandbox allow-scripts; default-src 'none'; script-src {assets} {plugins}; style-src {assets} 'nonce-{nonce}'; \
             font-src {assets}; img-src data:; connect-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
        )
    })
}

async fn shell(node: State, host: HostName, method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    if path.starts_with("api/") || !method.is_safe() {
        return Err(Error::not_found("route"));
    }
    let is_hashed = path.starts_with("assets/");
    if let Some(file) = accepts_gzip(&headers).then(|| Shell::get(&format!("{path}.gz"))).flatten() {
        let encoding = [(header::CONTENT_ENCODING, "gzip"), (header::VARY, "accept-encoding")];
        return Ok((encoding, static_file(path, file.data.into_owned(), FOREVER)).into_response());
    }
    match Shell::get(path).filter(|_| !path.ends_with(".html")) {
        Some(file) => Ok(static_file(path, file.data.into_owned(), if is_hashed { FOREVER } else { "no-cache" })),
        None if is_hashed => Err(Error::not_found("file")),
        // Without its database, the shell can still say what is wrong.
        None => index_page(&headers, &host.brand(&node).await.unwrap_or_default()),
    }
}

/// Browsers give it no weight. A client that does is left to the compression layer.
fn accepts_gzip(headers: &HeaderMap) -> bool {
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|list| list.split(',').any(|coding| coding.trim() == "gzip"))
}

fn index_page(headers: &HeaderMap, brand: &Brand) -> Result<Response> {
    // Exact paths, or a frame could navigate itself to somewhere that may do more.
    let frames = [super::content::PREVIEW_PATH, FRAME_PATH].map(|path| own_source(headers, path)).join(" ");
    page("index.html", Some(brand), |nonce| {
        format!(
            "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data:; font-src 'self'; \
             connect-src 'self'; frame-src {frames}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        )
    })
}

fn page(name: &str, brand: Option<&Brand>, policy: impl FnOnce(&str) -> String) -> Result<Response> {
    let page =
        Shell::get(name).ok_or_else(|| Error::refused(StatusCode::SERVICE_UNAVAILABLE, "no_shell", HOW_TO_BUILD))?;
    let nonce = secrets::generate();
    let mut html = String::from_utf8_lossy(&page.data).replace(NONCE_PLACEHOLDER, &nonce);
    if let Some(Brand { name, logo_url, .. }) = brand {
        let icon = logo_url.as_deref().unwrap_or("data:,");
        html = html
            .replace(HEAD_PLACEHOLDER, &format!("<title>{}</title><link rel=\"icon\" href=\"{icon}\">", escape(name)));
    }
    Ok(([(header::CONTENT_SECURITY_POLICY, policy(&nonce))], Html(html)).into_response())
}

/// A source with a path needs a host. The request's own is used, unless CSP cannot spell it, as with an IPv6 address.
fn own_source(headers: &HeaderMap, path: &str) -> String {
    let is_plain = |host: &&str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-:".contains(&byte));
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).filter(is_plain);
    host.map_or_else(|| "'self'".to_owned(), |host| format!("{host}{path}"))
}

fn static_file(name: &str, bytes: Vec<u8>, caching: &'static str) -> Response {
    let media_type = mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream");
    // The panel frame has no origin, so even our own fonts are foreign to it.
    (
        [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, caching),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        ],
        bytes,
    )
        .into_response()
}

/// The strictest defaults; a handler that needs less sets its own.
pub async fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; frame-ancestors 'none'"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
