//! Checks a tool's answer, and keeps each anomaly as one event.

use std::collections::HashMap;

use postern_plugin_sdk::{ActivityInput, Anomaly, Finding};
use postern_registry::Tool;
use postern_store::{Id, Json, TenantTx, Time, sql};

use super::ENTITY_TYPE;
use crate::{
    access::secrets,
    error::Result,
    events::{self, About},
    plugins::CallError,
};

const MAX_ANOMALIES: usize = 2000;
const MAX_EVIDENCE_BYTES: usize = 64_000;
const MAX_TEXT_BYTES: usize = 700;
const MAX_LOGIN_IDS: usize = 100;

/// An anomaly, with what the host knows of the activity that it cites.
pub struct Sighting {
    anomaly: Anomaly,
    /// Of the latest.
    app_id: String,
    at: Time,
    cited: usize,
    login_ids: Vec<Id>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cited<'a> {
    at: i64,
    id: &'a str,
    app: &'a str,
    is_new: bool,
    is_login: bool,
}

/// Leaves out those that cite nothing new.
pub fn check(input: &ActivityInput, anomalies: Vec<Anomaly>) -> std::result::Result<Vec<Sighting>, CallError> {
    let logins = input.logins.iter().map(|one| Cited {
        at: one.at,
        id: &one.id,
        app: &one.app,
        is_new: one.is_new,
        is_login: true,
    });
    let forwardings = input.forwardings.iter().map(|one| Cited {
        at: one.at,
        id: &one.id,
        app: &one.app,
        is_new: true,
        is_login: false,
    });
    let shown: HashMap<_, _> = logins.chain(forwardings).map(|one| (one.id, one)).collect();
    let mut sightings = Vec::new();
    for mut anomaly in anomalies {
        let cited = anomaly.cites.iter().map(|id| shown.get(id.as_str())).collect::<Option<Vec<_>>>();
        let mut cited =
            cited.ok_or_else(|| CallError::nonsense("an anomaly cites an id that the tool was not shown"))?;
        cited.sort_by(|one, other| other.cmp(one));
        cited.dedup();
        let Some(latest) = cited.first().filter(|_| cited.iter().any(|one| one.is_new)) else { continue };
        if serde_json::to_vec(&anomaly.finding.evidence).is_ok_and(|json| json.len() > MAX_EVIDENCE_BYTES) {
            return Err(CallError::nonsense(format!(
                "an anomaly's evidence can be at most {MAX_EVIDENCE_BYTES} bytes"
            )));
        }
        let Anomaly { title, party, finding, .. } = &mut anomaly;
        (finding.subjects, finding.result) = (Vec::new(), None);
        for text in [title, party, &mut finding.summary, &mut finding.code] {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        }
        let login_ids = cited.iter().filter(|one| one.is_login).filter_map(|one| one.id.parse().ok());
        let login_ids = login_ids.take(MAX_LOGIN_IDS).collect();
        sightings.push(Sighting {
            app_id: latest.app.into(),
            at: Time(latest.at),
            cited: cited.len(),
            login_ids,
            anomaly,
        });
    }
    if sightings.len() > MAX_ANOMALIES {
        return Err(CallError::nonsense(format!("one answer can have at most {MAX_ANOMALIES} new anomalies")));
    }
    Ok(sightings)
}

impl Sighting {
    /// Safe to repeat. Needs [`crate::logins::take_turn`].
    pub async fn keep(self, tx: &mut TenantTx, tool: &Tool) -> Result<()> {
        let Anomaly { key, title, party, finding, .. } = self.anomaly;
        let identity = secrets::hash(&key);
        let text = "SELECT finding, cited FROM anomalies WHERE tenant_id = $tenant AND tool = $1 AND identity = $2";
        let earlier: Option<(Json<Finding>, i64)> = tx.optional(sql!(text, tool.id, identity)).await?;
        if earlier.is_some_and(|(earlier, cited)| (earlier.severity, cited as usize) >= (finding.severity, self.cited))
        {
            return Ok(());
        }
        let statement = sql!(
            "INSERT INTO anomalies (tenant_id, id, tool, identity, tool_label, finding, cited, login_ids)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (tenant_id, tool, identity) DO UPDATE SET finding = $5, cited = $6, login_ids = $7 RETURNING id",
            Id::generate(),
            tool.id,
            identity,
            tool.label,
            Json(&finding),
            self.cited,
            Json(&self.login_ids)
        );
        let about = About {
            entity_type: ENTITY_TYPE.into(),
            entity_id: tx.scalar(statement).await?,
            app_id: self.app_id,
            campaign: secrets::hash(&format!("{} {} {party}", tool.id, finding.code)),
            title,
            party,
            seen_at: self.at,
        };
        events::anomalies::raise(tx, &about, &finding).await
    }
}
