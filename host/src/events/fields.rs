//! What queries can ask of events, and of an email's reports.

use super::{EventType, SEVERITY_LABELS, State, reporting::ReportStatus};
use crate::{
    access::roles::Permission,
    query::{EntityTable, Field, MoreFields},
};

const REPORTS: &str = "phishing_reports pr WHERE pr.tenant_id = emails.tenant_id AND pr.email_id = emails.id";
const DECLINED: &str =
    "phishing_reports pr WHERE pr.tenant_id = emails.tenant_id AND pr.email_id = emails.id AND pr.status = 'declined'";
const ANSWERED: &str =
    "phishing_reports pr WHERE pr.tenant_id = emails.tenant_id AND pr.email_id = emails.id AND pr.response IS NOT NULL";
const EVENTS: &str = "events ev WHERE ev.tenant_id = emails.tenant_id AND ev.entity_id = emails.id";

inventory::submit!(EntityTable {
    id: "event",
    label: "Events",
    order: 70,
    table: "events",
    permission: Permission::ReadEvents,
    usual_columns: &["created_at", "severity", "event_type", "title", "party", "state", "assignee"],
    app: Some("events.app_id"),
    profile: Some("events"),
    fields: |scope| vec![
        Field::time("created_at", "Raised", "events.created_at"),
        Field::time("seen_at", "Last seen", "events.seen_at"),
        Field::time("updated_at", "Last changed", "events.updated_at"),
        Field::choice("event_type", "Type", "events.event_type", EventType::ALL)
            .naming(EventType::ALL.iter().map(|kind| (kind, kind.label()))),
        Field::number("severity", "Severity", "events.severity").naming((1..).zip(SEVERITY_LABELS)),
        Field::choice("state", "State", "events.state", State::ALL),
        Field::ascii("assignee", "Assignee", "events.assignee").nullable(),
        Field::text("title", "About", "events.title", "events.title_fold"),
        Field::text("party", "Sender", "events.party", "events.party_fold"),
        Field::text("summary", "Why", "events.summary", "events.summary_fold"),
        Field::ascii("campaign", "Campaign", "events.campaign"),
        Field::number("waiting_reports", "Waiting reports", "events.waiting_reports"),
        Field::ascii("subject_type", "Kind of entity", "events.entity_type"),
        Field::id("subject_id", "Its entity’s id", "events.entity_id"),
        Field::ascii("source", "App", "events.app_id").offering(crate::query::config::sources(scope.tenant)),
    ],
    ..EntityTable::PLAIN
});

inventory::submit!(MoreFields {
    entity_type: "email",
    fields: |_| {
        let fields = [
            Field::text("report_phishing_actor", "Reported by", "pr.reporter", "pr.reporter_fold").among(REPORTS),
            Field::time("report_phishing_detected_at", "Reported", "pr.reported_at").among(REPORTS),
            Field::choice("report_phishing_status", "Report status", "pr.status", ReportStatus::ALL).among(REPORTS),
            Field::time("report_phishing_declined_at", "Report declined", "pr.decided_at").among(DECLINED),
            Field::text("report_phishing_decline_reason", "Why the report was declined", "pr.reason", "pr.reason_fold")
                .among(DECLINED),
            Field::text("report_phishing_auto_response", "Answer to the reporter", "pr.response", "pr.response_fold")
                .among(ANSWERED),
            Field::choice("event_state", "Event state", "ev.state", State::ALL).among(EVENTS),
            Field::ascii("campaign", "Campaign", "emails.content_key").nullable(),
        ];
        fields.into_iter().map(|field| field.group("Events and reports")).collect()
    }
});
