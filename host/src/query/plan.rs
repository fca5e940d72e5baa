//! A selection that has been checked against the catalogue and the reader's rights.

use std::time::Duration;

use postern_registry::Choice;
use postern_store::{Id, TenantDb};
use serde_json::Value;

use super::{
    Column, Field, Selection, SortOrder, ValueType,
    catalogue::{COPY_ID, ENTITY_ID, Index, View},
    condition::{Bindings, Compiler},
    lead::{Hints, Lead},
};
use crate::{
    access::roles::Permission,
    error::{Error, Result},
    node::Node,
    tenants::TenantContext,
};

const MAX_COLUMNS: usize = 200;

/// One column of the answer.
#[derive(Debug, Clone)]
pub struct Heading {
    pub id: String,
    pub label: String,
    pub value_type: ValueType,
    pub is_list: bool,
    /// In pixels.
    pub width: u32,
    pub levels: Vec<Choice>,
}

impl Heading {
    /// For a person to read: a level's name in place of its number.
    pub fn named(&self, value: Value) -> Value {
        let is_it = |level: &&Choice| value.as_i64().is_some_and(|number| level.value == number.to_string());
        let name = self.levels.iter().find(is_it).map(|level| Value::from(level.label.as_str()));
        name.unwrap_or(value)
    }
}

/// Relative dates are fixed when it is made, so all of its pages agree on them.
#[derive(Clone)]
pub struct Plan {
    pub(super) db: TenantDb,
    pub(super) table: &'static super::EntityTable,
    pub(super) has_copies: bool,
    pub(super) filters: Vec<String>,
    pub(super) bindings: Bindings,
    pub(super) hints: Hints,
    pub(super) columns: Vec<(Heading, Field)>,
    /// Ends in a unique key, so that paging neither skips nor repeats a row.
    pub(super) sort: Vec<(Field, SortOrder)>,
    pub(super) time_limit: Duration,
    reads_content: bool,
}

impl Plan {
    pub fn new(node: &Node, tenant: &TenantContext, permissions: &[Permission], selection: &Selection) -> Result<Self> {
        let named = Some(&*selection.query_entity_type).filter(|name| !name.is_empty());
        let entity_type = named.or(selection.query_domain.as_deref()).unwrap_or_default();
        let view = View::new(entity_type, selection.include_copies.unwrap_or(true), tenant, permissions)?;
        let db = node.store.tenant(tenant.id);

        let mut compiler = Compiler::new(&view, &tenant.config.flags, db.dialect(), node.limits.max_condition_depth);
        let compiled = selection.condition.as_ref().map(|condition| compiler.condition(condition, 1)).transpose()?;
        let (filter, hints) = compiled.unzip();
        let Compiler { mut bindings, reads_content, .. } = compiler;
        let mut filters = Vec::from_iter(filter);
        // Users and groups belong to no one app.
        if let Some((app, column)) = selection.saas_id.as_deref().filter(|app| !app.is_empty()).zip(view.table.app) {
            filters.push(format!("{column} = {}", bindings.add(postern_store::Param::to_value(app))));
        }
        let columns = columns(&view, &selection.columns)?;
        let reads_content = reads_content || columns.iter().any(|(_, field)| field.reads_content());
        Ok(Self {
            db,
            table: view.table,
            has_copies: view.has_copies,
            filters,
            bindings,
            hints: hints.unwrap_or_default(),
            columns,
            sort: sort(&view, selection)?,
            time_limit: Duration::from_secs(node.limits.max_query_seconds),
            reads_content,
        })
    }

    pub fn entity_type(&self) -> &'static str {
        self.table.id
    }

    /// Whether a row is one recipient's copy.
    pub fn has_copies(&self) -> bool {
        self.has_copies
    }

    /// Whether it searches or shows what messages say, which is to be audited.
    pub fn reads_content(&self) -> bool {
        self.reads_content
    }

    pub fn columns(&self) -> Vec<Heading> {
        self.columns.iter().map(|(heading, _)| heading.clone()).collect()
    }

    /// The same rows, without values and in the order of their ids.
    pub fn ids_only(&self) -> Self {
        let mut plan = self.clone();
        plan.columns.clear();
        plan.sort.retain(|(field, _)| field.id == ENTITY_ID || field.id == COPY_ID);
        plan
    }

    /// Confined to these entities, of which there may be about a thousand.
    pub fn only(&self, entities: &[Id]) -> Self {
        let mut plan = self.clone();
        let places = Vec::from_iter(entities.iter().map(|id| plan.bindings.add(id.0)));
        let among = format!("{}.id IN ({})", plan.table.table, places.join(", "));
        plan.filters.push(if entities.is_empty() { "FALSE".to_owned() } else { among });
        plan.hints.lead = Lead::Ids;
        plan
    }
}

fn columns(view: &View, asked: &[Column]) -> Result<Vec<(Heading, Field)>> {
    if asked.len() > MAX_COLUMNS {
        return Err(Error::invalid("too_many_columns", format!("A query can have at most {MAX_COLUMNS} columns.")));
    }
    let usual = view.usual_columns();
    let mut columns: Vec<(Heading, Field)> = Vec::new();
    for Column { db_id, column_label, width } in if asked.is_empty() { &usual[..] } else { asked } {
        let field = view.field(db_id)?;
        if field.is_content {
            return Err(Error::invalid(
                "unshowable_field",
                format!("The field {db_id} can be searched, but not shown."),
            ));
        }
        let heading = Heading {
            id: db_id.clone(),
            label: column_label.clone().filter(|label| !label.trim().is_empty()).unwrap_or_else(|| field.label.clone()),
            value_type: field.value_type,
            is_list: field.among.is_some(),
            width: width.unwrap_or(field.width).clamp(40, 2000),
            levels: field.levels().to_vec(),
        };
        if columns.iter().all(|(earlier, _)| earlier.id != heading.id) {
            columns.push((heading, field.clone()));
        }
    }
    Ok(columns)
}

fn sort(view: &View, selection: &Selection) -> Result<Vec<(Field, SortOrder)>> {
    let asked = selection.sort_by.iter().map(|sort| (sort.db_id.as_str(), sort.order));
    let usual = view.table.sorted_by.filter(|_| selection.sort_by.is_empty()).map(|id| (id, SortOrder::Asc));
    let unique = [(ENTITY_ID, SortOrder::Desc)].into_iter().chain(view.has_copies.then_some((COPY_ID, SortOrder::Asc)));
    let mut sort: Vec<(Field, SortOrder)> = Vec::new();
    for (id, order) in asked.chain(usual).chain(unique) {
        let field = view.field(id)?;
        if !field.is_sortable() {
            let cause = if field.among.is_some() { "has several values" } else { "is not shown" };
            return Err(Error::invalid("unsortable_field", format!("The field {id} {cause}, so it cannot sort.")));
        }
        if sort.iter().all(|(sorted, _)| sorted.id != field.id) {
            sort.push((field.clone(), order));
        }
    }
    // The primary key already has this order.
    if sort[0].0.index == Index::TimeOfId && sort[1].0.id == ENTITY_ID && sort[0].1 == sort[1].1 {
        sort.remove(0);
    }
    Ok(sort)
}
