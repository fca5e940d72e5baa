//! Whom harmful mail was sent to, whom it named as its sender, and what is held.

use postern_store::{Id, Param, Statement};

use super::figure::{Figure, Scope, during, is, one_of};
use crate::{error::Result, query::Selection};

/// The triggers that keep `harmful_parties` name the same.
const HARMFUL: [&str; 3] = ["malware", "phishing", "suspicious"];
const LISTED: usize = 10;

/// Binds the period's first and last ids as `$1` and `$2`, and the app as `$3`.
fn in_scope(scope: Scope, text: String) -> Statement {
    let span = scope.period.whole;
    let last = Id(Id::first_at(span.end).0 - 1);
    Statement::composed(text, vec![Id::first_at(span.start).to_value(), last.to_value(), scope.app.to_value()])
}

pub async fn quarantined(scope: Scope<'_>) -> Result<Figure> {
    let text = format!(
        "SELECT COUNT(*) FROM {} WHERE c.tenant_id = $tenant AND c.is_quarantine AND c.email_id BETWEEN $1 AND $2 AND (
             $3 IS NULL OR $3 = (SELECT app_id FROM entities e WHERE e.tenant_id = c.tenant_id AND e.id = c.email_id))",
        scope.db.dialect().through_index("email_copies c", "email_copies_held"),
    );
    let count = scope.db.scalar(in_scope(scope, text)).await?;
    let rows = scope.rows("email", vec![during("received_at", scope.period.whole), is("is_quarantine", true)]);
    Ok(Figure::new("quarantined", "In quarantine", count, Selection { include_copies: None, ..rows }))
}

/// The commonest names among those rows of `harmful_parties`.
async fn commonest(scope: Scope<'_>, which: &str) -> Result<Vec<(String, i64)>> {
    let text = format!(
        "SELECT name, COUNT(*) FROM harmful_parties WHERE tenant_id = $tenant AND email_id BETWEEN $1 AND $2 AND {which}
         AND ($3 IS NULL OR app_id = $3) AND name <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {LISTED}"
    );
    Ok(scope.db.all(in_scope(scope, text)).await?)
}

fn harmful(scope: Scope) -> Selection {
    scope.rows("email", vec![during("received_at", scope.period.whole), one_of("verdict", &HARMFUL)])
}

pub async fn targets(scope: Scope<'_>) -> Result<Vec<Figure>> {
    let counted = commonest(scope, "copy_id <> 0").await?;
    let figure = |(mailbox, count): (String, i64)| {
        let rows = harmful(scope).and(is("mailbox", &mailbox)).and(is("is_internal_recipient", true));
        let name = scope.tenant.directory.name_of(&mailbox).filter(|name| !name.is_empty()).unwrap_or(&mailbox);
        Figure::new(&mailbox, name, count, Selection { include_copies: None, ..rows })
    };
    Ok(counted.into_iter().map(figure).collect())
}

pub async fn senders(scope: Scope<'_>) -> Result<Vec<Figure>> {
    let counted = commonest(scope, "copy_id = 0").await?;
    let figure = |(domain, count): (String, i64)| {
        Figure::new(&domain, &domain, count, harmful(scope).and(is("from_domain", &domain)))
    };
    Ok(counted.into_iter().map(figure).collect())
}
