//! Stores what queries search beyond an entity's own columns: its text, links and findings.

use postern_mail::Message;
use postern_plugin_sdk::Authentication;
use postern_store::{Id, Json, TenantTx, fold, sql};
use serde_json::{Value, json};

use crate::{
    access::letters,
    error::Result,
    scan::{ScanResult, Scanned},
};

const MAX_BODY_BYTES: usize = 64_000;
/// Within what PostgreSQL can index.
const MAX_TERM_BYTES: usize = 2000;
const MAX_LINKS: usize = 500;
const MAX_TERMS: usize = 2000;

/// What can be searched of a message before it is scanned. Making it takes time, so do that outside a transaction.
pub struct Searchable {
    body: String,
    terms: Terms,
}

impl Searchable {
    pub fn of(message: &Message) -> Self {
        let mut terms = Terms::default();
        message.reply_to.iter().for_each(|mailbox| terms.add("reply_to", &mailbox.address));
        Self { body: searchable_text(&postern_mail::preview::plain_text(message)), terms }
    }

    pub async fn insert(&self, tx: &mut TenantTx, email: Id) -> Result<()> {
        let text = "INSERT INTO email_texts (tenant_id, email_id, body_fold) VALUES ($tenant, $1, $2)";
        tx.execute(sql!(text, email, self.body)).await?;
        self.terms.insert(tx, email).await
    }
}

/// The start of it, folded and with single spaces, so that a phrase is found wherever its lines were broken.
pub fn searchable_text(text: &str) -> String {
    let (mut body, text) = (String::new(), letters::without_tokens(text));
    for word in text.split_whitespace() {
        if body.len() > MAX_BODY_BYTES {
            break;
        }
        body.extend([if body.is_empty() { "" } else { " " }, word]);
    }
    fold(cut(&body, MAX_BODY_BYTES))
}

/// Puts an entity's latest scan, its `number`th, in the place of the one before.
pub async fn replace_scan(tx: &mut TenantTx, entity: Id, number: i64, scanned: &Scanned) -> Result<()> {
    if number > 1 {
        let text = "DELETE FROM search_terms WHERE tenant_id = $tenant AND entity_id = $1 AND field <> 'reply_to'
                    AND root_id = (SELECT COALESCE(parent_id, id) FROM entities WHERE tenant_id = $tenant AND id = $1)";
        tx.execute(sql!(text, entity)).await?;
    }
    let (facts, mut terms) = (&scanned.facts, Terms::default());
    facts.authentication.iter().for_each(|checks| terms.add_authentication(checks));
    for url in facts.links.iter().map(|link| &link.url).take(MAX_LINKS).chain(facts.urls.iter().take(MAX_LINKS)) {
        terms.add("link", url);
        if let Some(host) = url::Url::parse(url).ok().as_ref().and_then(url::Url::host_str) {
            terms.add("link_host", host);
        }
    }
    terms.insert(tx, entity).await?;
    // Apart from the links, so that no number of those can crowd out a finding.
    let mut findings = Terms::default();
    scanned.results.iter().for_each(|result| findings.add_findings(result));
    findings.insert(tx, entity).await
}

/// Adds an outside engine's late answer.
pub async fn add_result(tx: &mut TenantTx, entity: Id, result: &ScanResult) -> Result<()> {
    let mut terms = Terms::default();
    terms.add_findings(result);
    terms.insert(tx, entity).await
}

/// Each is a field, a folded value, the value where that differs, and a number.
#[derive(Default)]
struct Terms(Vec<(String, String, Option<String>, Option<i64>)>);

impl Terms {
    fn add(&mut self, field: &str, value: &str) {
        self.add_with_number(field, value, None);
    }

    fn add_with_number(&mut self, field: &str, value: &str, number: Option<i64>) {
        let value = cut(value, MAX_TERM_BYTES).replace('\0', "");
        let folded = cut(&fold(&value), MAX_TERM_BYTES).to_owned();
        if !folded.is_empty() && self.0.len() < MAX_TERMS {
            let shown = (value != folded).then_some(value);
            self.0.push((cut(field, 200).replace('\0', ""), folded, shown, number));
        }
    }

    fn add_authentication(&mut self, checks: &Authentication) {
        for (field, check) in [("spf", checks.spf), ("dkim", checks.dkim), ("dmarc", checks.dmarc)] {
            self.add(field, json!(check).as_str().filter(|word| *word != "unknown").unwrap_or_default());
        }
        self.add("client_ip", checks.client_ip.as_deref().unwrap_or_default());
    }

    /// With all of their evidence, so that a field which a later manifest declares also finds earlier results.
    fn add_findings(&mut self, result: &ScanResult) {
        for finding in result.findings.iter() {
            self.add("finding_code", &finding.code);
            self.add("finding", &finding.summary);
            self.add("finding_severity", json!(finding.severity).as_str().unwrap_or_default());
        }
        for (key, value) in result.findings.iter().flat_map(|finding| &finding.evidence) {
            let field = format!("{}.{key}", result.tool);
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match item {
                    Value::String(text) => self.add(&field, text),
                    Value::Bool(flag) => self.add_with_number(&field, &flag.to_string(), Some((*flag).into())),
                    Value::Number(number) => {
                        let whole = number.as_i64().or(number.as_f64().map(|real| real.round() as i64));
                        self.add_with_number(&field, &number.to_string(), whole);
                    }
                    _ => {}
                }
            }
        }
    }

    async fn insert(&self, tx: &mut TenantTx, entity: Id) -> Result<()> {
        if !self.0.is_empty() {
            let text = "INSERT INTO search_terms (tenant_id, root_id, entity_id, field, value_fold, value, number)
                        SELECT $tenant, COALESCE(e.parent_id, e.id), e.id, value ->> 0, value ->> 1, value ->> 2,
                               CAST(value ->> 3 AS BIGINT)
                        FROM entities e CROSS JOIN $rows WHERE e.tenant_id = $tenant AND e.id = $2 ON CONFLICT DO NOTHING";
            tx.execute(sql!(text, Json(&self.0), entity)).await?;
        }
        Ok(())
    }
}

fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
