//! A number, and the query that counts the same.

use postern_store::{TenantDb, Time};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Period, period::Span};
use crate::{
    query::{Condition, Selection},
    tenants::TenantContext,
};

#[derive(Serialize, ToSchema)]
pub struct Figure {
    /// What it counts, such as a verdict, a severity or an address.
    pub id: String,
    pub label: String,
    pub count: i64,
    /// Lists exactly the rows that were counted.
    pub query: Selection,
}

impl Figure {
    pub fn new(id: impl ToString, label: impl ToString, count: i64, query: Selection) -> Self {
        Self { id: id.to_string(), label: label.to_string(), count, query }
    }
}

/// What a dashboard is about.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub db: &'a TenantDb,
    pub tenant: &'a TenantContext,
    pub app: Option<&'a str>,
    pub period: &'a Period,
}

impl Scope<'_> {
    /// An email is one row, however many recipients it has.
    pub fn rows(self, entity_type: &str, conditions: Vec<Condition>) -> Selection {
        Selection {
            query_entity_type: entity_type.to_owned(),
            saas_id: self.app.map(str::to_owned),
            condition: Some(Condition::all(conditions)),
            include_copies: (entity_type == "email").then_some(false),
            ..Selection::default()
        }
    }
}

pub fn is(field: &str, value: impl Serialize) -> Condition {
    Condition::test(field, "is", vec![json!(value)])
}

pub fn one_of(field: &str, values: &[impl Serialize]) -> Condition {
    let operator = if values.len() == 1 { "is" } else { "in" };
    Condition::test(field, operator, values.iter().map(|value| json!(value)).collect())
}

pub fn during(field: &str, span: Span) -> Condition {
    Condition::test(field, "between", vec![json!(span.start), json!(Time(span.end.0 - 1))])
}
