//! Prometheus metrics: counts of what this process has done, and each tenant's backlog.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::{Router, extract::State, http::header, response::IntoResponse, routing::get};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use super::backlog::Backlog;
use crate::{error::Result, node::Node, scan::Verdict, tenants};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// No value may be one that a client chooses, or the series would grow without end.
type Labels = Vec<(&'static str, String)>;
type Counts = Family<Labels, Counter>;
type Timings = Family<Labels, Histogram>;

static REQUESTS: LazyLock<Counts> = LazyLock::new(Counts::default);
static REQUEST_SECONDS: LazyLock<Timings> = LazyLock::new(timings);
static MESSAGES: LazyLock<Counts> = LazyLock::new(Counts::default);
static SCANS: LazyLock<Counts> = LazyLock::new(Counts::default);
static JOBS: LazyLock<Counts> = LazyLock::new(Counts::default);
static JOB_SECONDS: LazyLock<Timings> = LazyLock::new(timings);

fn timings() -> Timings {
    Timings::new_with_constructor(|| Histogram::new(exponential_buckets(0.004, 4.0, 8)))
}

pub fn count_request(route: &str, status: u16, took: Duration) {
    REQUESTS.get_or_create(&vec![("route", route.into()), ("status", status.to_string())]).inc();
    REQUEST_SECONDS.get_or_create(&vec![("route", route.into())]).observe(took.as_secs_f64());
}

pub fn count_message(reply_code: &str) {
    MESSAGES.get_or_create(&vec![("reply", reply_code.into())]).inc();
}

pub fn count_scan(verdict: Verdict) {
    SCANS.get_or_create(&vec![("verdict", verdict.to_string())]).inc();
}

pub fn count_job(kind: &str, outcome: &str, took: Duration) {
    JOBS.get_or_create(&vec![("kind", kind.into()), ("outcome", outcome.into())]).inc();
    JOB_SECONDS.get_or_create(&vec![("kind", kind.into())]).observe(took.as_secs_f64());
}

/// For a listener of its own, as it asks for no credential.
pub fn router(node: Arc<Node>) -> Router {
    Router::new().route("/metrics", get(scrape)).with_state(node)
}

async fn scrape(node: State<Arc<Node>>) -> Result<impl IntoResponse> {
    let backlogs = backlogs(&node).await.inspect_err(|error| tracing::warn!("cannot count the backlog: {error}"));
    let mut registry = Registry::with_prefix("postern");
    registry.register("http_requests", "Requests answered", REQUESTS.clone());
    registry.register("http_request_seconds", "Time until an answer began", REQUEST_SECONDS.clone());
    registry.register("smtp_messages", "Messages offered to the gateway", MESSAGES.clone());
    registry.register("scans", "Scans of stored entities", SCANS.clone());
    registry.register("jobs", "Attempts at jobs", JOBS.clone());
    registry.register("job_seconds", "Time that an attempt took", JOB_SECONDS.clone());
    registry.register("database_up", "Whether the database answered", gauge(backlogs.is_ok().into()));
    let backlogs = backlogs.unwrap_or_default();
    let mut by_tenant = |name: &str, help: &str, figure: fn(&Backlog) -> i64| {
        let gauges = Family::<Labels, Gauge>::default();
        for (tenant, backlog) in &backlogs {
            gauges.get_or_create(&vec![("tenant", tenant.clone())]).set(figure(backlog));
        }
        registry.register(name, help, gauges);
    };
    by_tenant("due_jobs", "Jobs that wait for a node", |backlog| backlog.due_jobs);
    by_tenant("job_wait_seconds", "How long the oldest of them has waited", |backlog| backlog.wait_seconds);
    by_tenant("dead_jobs", "Jobs that failed every attempt", |backlog| backlog.dead_jobs);
    by_tenant("queued_deliveries", "Copies that wait for the next hop", |backlog| backlog.queued_deliveries);
    by_tenant("deferred_deliveries", "Those of them that were tried", |backlog| backlog.deferred_deliveries);
    by_tenant("failing_connections", "Connections that are not healthy", |backlog| backlog.failing_connections);
    let mut text = String::new();
    encode(&mut text, &registry).map_err(anyhow::Error::from)?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], text))
}

fn gauge(value: i64) -> impl Metric {
    let gauge = Gauge::<i64>::default();
    gauge.set(value);
    gauge
}

async fn backlogs(node: &Node) -> Result<Vec<(String, Backlog)>> {
    let mut backlogs = Vec::new();
    for tenant in tenants::list(&node.store.deployment()).await? {
        backlogs.push((tenant.name, Backlog::of(&node.store.tenant(tenant.id)).await?));
    }
    Ok(backlogs)
}
