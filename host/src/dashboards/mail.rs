//! Whom harmful mail was sent to, whom it named as its sender, and what is held. Indexes lead straight to such mail,
//! so these need no roll-up.

use postern_store::{Id, Param, Statement};

use super::figure::{Figure, Scope, during, is, one_of};
use crate::{error::Result, query::Selection};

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

/// The commonest values of `column`, in the table that `joined` adds to harmful mail.
async fn commonest(scope: Scope<'_>, column: &str, joined: (&str, &str)) -> Result<Vec<(String, i64)>> {
    let dialect = scope.db.dialect();
    let text = format!(
        "SELECT {column}, COUNT(*) FROM {}{} WHERE e.tenant_id = $tenant AND e.verdict IN ('{}') AND e.id BETWEEN $1 AND $2
         AND ($3 IS NULL OR e.app_id = $3) AND {column} <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {LISTED}",
        dialect.through_index("entities e", "entities_verdict"),
        dialect.join(joined.0, joined.1),
        HARMFUL.join("', '"),
    );
    Ok(scope.db.all(in_scope(scope, text)).await?)
}

fn harmful(scope: Scope) -> Selection {
    scope.rows("email", vec![during("received_at", scope.period.whole), one_of("verdict", &HARMFUL)])
}

pub async fn targets(scope: Scope<'_>) -> Result<Vec<Figure>> {
    let copies = ("email_copies c", "c.tenant_id = e.tenant_id AND c.email_id = e.id AND c.is_internal");
    let counted = commonest(scope, "c.mailbox", copies).await?;
    let figure = |(mailbox, count): (String, i64)| {
        let rows = harmful(scope).and(is("mailbox", &mailbox)).and(is("is_internal_recipient", true));
        let name = scope.tenant.directory.name_of(&mailbox).filter(|name| !name.is_empty()).unwrap_or(&mailbox);
        Figure::new(&mailbox, name, count, Selection { include_copies: None, ..rows })
    };
    Ok(counted.into_iter().map(figure).collect())
}

pub async fn senders(scope: Scope<'_>) -> Result<Vec<Figure>> {
    let counted = commonest(scope, "m.from_domain", ("emails m", "m.tenant_id = e.tenant_id AND m.id = e.id")).await?;
    let figure = |(domain, count): (String, i64)| {
        Figure::new(&domain, &domain, count, harmful(scope).and(is("from_domain", &domain)))
    };
    Ok(counted.into_iter().map(figure).collect())
}
