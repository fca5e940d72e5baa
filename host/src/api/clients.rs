//! Who is at the other end of a request, behind proxies too, and the record that it was answered.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Instant,
};

use axum::{
    extract::{ConnectInfo, MatchedPath, Request, State},
    http::HeaderMap,
    middleware::Next,
    response::Response,
};
use ipnet::IpNet;

use crate::monitoring::metrics;

/// Puts the client's address in place of its proxy's.
pub async fn see_past_proxies(State(proxies): State<Arc<[IpNet]>>, mut request: Request) -> Request {
    if let Some(&ConnectInfo(peer)) = request.extensions().get::<ConnectInfo<SocketAddr>>() {
        let client = forwarded_client(peer.ip(), request.headers(), &proxies);
        request.extensions_mut().insert(ConnectInfo(SocketAddr::new(client, peer.port())));
    }
    request
}

/// From the right, since whatever stands left of the last trusted proxy's entry is the client's own claim.
fn forwarded_client(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map_while(|hop| {
        let hop = std::str::from_utf8(hop).ok()?.trim();
        hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
    });
    let mut client = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.contains(&client))
        && let Some(hop) = hops.next()
    {
        client = IpAddr::to_canonical(&hop);
    }
    client
}

/// By the route's pattern: a path or a query can hold a signed link, an address or a search.
pub async fn record(request: Request, next: Next) -> Response {
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let client = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| tracing::field::display(peer.ip()));
    let (method, started) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let (route, status) = (matched.as_ref().map_or("other", MatchedPath::as_str), response.status().as_u16());
    metrics::count_request(route, status, started.elapsed());
    tracing::info!(%method, route, status, client, ms = started.elapsed().as_millis() as u64, "request");
    response
}
