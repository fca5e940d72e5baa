//! Searching the audit logs.

use postern_store::{DeploymentDb, Dialect, Id, Param, Statement, TenantDb, Time, fold};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::{
    audit::AuditEntry,
    error::{Error, Result},
};

const PAGE_ROWS: usize = 100;
const MAX_WORDS: usize = 10;
/// Of an entry's target and details.
const MAX_SEARCHED_CHARS: usize = 4000;
/// The last time that an id can hold.
const END_OF_IDS: Time = Time((1 << 42) - 1);

/// Each text is words that must all occur, in any case. No character is special.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// In the actor, the action, the target or the details.
    text: Option<String>,
    actor: Option<String>,
    /// Such as `content.read`, or `content.` for all of that kind.
    action: Option<String>,
    from: Option<Time>,
    /// Not included.
    to: Option<Time>,
    /// The previous page's `next`.
    before: Option<Id>,
}

/// Newest first.
#[derive(Serialize, ToSchema)]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    pub next: Option<Id>,
}

impl From<Vec<AuditEntry>> for AuditPage {
    fn from(mut entries: Vec<AuditEntry>) -> Self {
        let next = (entries.len() > PAGE_ROWS).then(|| entries[PAGE_ROWS - 1].id);
        entries.truncate(PAGE_ROWS);
        Self { entries, next }
    }
}

/// What an entry stores to be found by: the values of its details, without JSON's names and escapes.
pub fn searchable(target: &str, details: &Value) -> String {
    let (mut text, mut left) = (target.to_owned(), vec![details]);
    while let Some(value) = left.pop() {
        match value {
            Value::Null => {}
            Value::Array(items) => left.extend(items),
            Value::Object(fields) => left.extend(fields.values()),
            Value::String(one) => text.extend([" ", one.as_str()]),
            other => text.extend([" ", other.to_string().as_str()]),
        }
    }
    fold(&String::from_iter(text.chars().take(MAX_SEARCHED_CHARS)))
}

impl AuditFilter {
    /// `rows` is a table and the start of a condition.
    fn statement(&self, rows: &str, dialect: Dialect) -> Result<Statement> {
        if self.from.zip(self.to).is_some_and(|(from, to)| from > to) {
            return Err(Error::invalid("invalid_period", "The period ends before it begins."));
        }
        let id_at = |time: Time| Id::first_at(time.min(END_OF_IDS));
        let end = self.to.map(id_at).into_iter().chain(self.before).min().unwrap_or(Id(i64::MAX));
        let mut values = vec![self.from.map_or(Id(0), id_at).to_value(), end.to_value()];
        let mut text = format!("SELECT * FROM {rows} id >= $1 AND id < $2");
        let searches = [
            ("(actor_fold || ' ' || action || ' ' || about_fold)", &self.text),
            ("actor_fold", &self.actor),
            ("action", &self.action),
        ];
        for (column, typed) in searches {
            let folded = fold(typed.as_deref().unwrap_or_default());
            if folded.split_whitespace().count() > MAX_WORDS {
                return Err(Error::invalid("invalid_search", format!("A search has at most {MAX_WORDS} words.")));
            }
            for word in folded.split_whitespace() {
                values.push(word.to_value());
                text += &format!(" AND {}", dialect.contains(column, &format!("${}", values.len())));
            }
        }
        Ok(Statement::composed(format!("{text} ORDER BY id DESC LIMIT {}", PAGE_ROWS + 1), values))
    }
}

pub async fn page(db: &TenantDb, filter: AuditFilter) -> Result<AuditPage> {
    let statement = filter.statement("audit_log WHERE tenant_id = $tenant AND", db.dialect())?;
    Ok(db.all::<AuditEntry>(statement).await?.into())
}

pub async fn operators_page(db: &DeploymentDb, filter: AuditFilter) -> Result<AuditPage> {
    Ok(db.all::<AuditEntry>(filter.statement("operator_audit_log WHERE", db.dialect())?).await?.into())
}
