//! What the builder needs to know of one entity type.

use postern_registry::Choice;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    Column, Condition, EntityTable, Field, ValueType,
    catalogue::View,
    operators::{Operator, OperatorInfo},
    saved::{DEFAULT_SUBTYPE, QueryType},
    value::MAX_TEXT_CHARS,
};
use crate::{
    access::roles::Permission,
    error::Result,
    limits::Limits,
    tasks::ActionKind,
    tenants::{Flags, TenantContext},
};

#[derive(Deserialize, IntoParams)]
pub struct ConfigRequest {
    /// An entity type; `email` when left out.
    query_domain: Option<String>,
    /// Every app has the same fields.
    saas_id: Option<String>,
    /// True when left out. It decides whether a copy's fields have one value or several.
    include_copies: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct QueryConfig {
    domain: &'static str,
    #[serde(rename = "type")]
    query_type: QueryType,
    subtype: &'static str,
    saas_id: Option<String>,
    /// Those that the caller may query, in display order.
    entity_types: Vec<EntityTypeInfo>,
    /// What `saas_id` can be; none for a type that belongs to no app.
    apps: Vec<Choice>,
    fields: Vec<FieldInfo>,
    operators: Vec<OperatorInfo>,
    /// The columns of a new query.
    ui_columns: Vec<Column>,
    /// What a new condition starts from.
    ui_conditions: Vec<Condition>,
    /// Those that the caller may apply to rows of this type.
    actions: Vec<ActionKind>,
    max_depth: u64,
    deadline_seconds: u64,
}

#[derive(Serialize, ToSchema)]
struct EntityTypeInfo {
    id: &'static str,
    label: &'static str,
    has_copies: bool,
    /// The shell's path under which a row opens.
    profile: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct FieldInfo {
    id: String,
    /// What to name in `columns`; null if it can only be searched.
    #[serde(rename = "dbId")]
    db_id: Option<String>,
    /// What to name in `sort_by`; null if it cannot sort.
    #[serde(rename = "dbSortId")]
    db_sort_id: Option<String>,
    label: String,
    group: String,
    /// A flag of the tenant keeps its values from being shown.
    hidden: bool,
    #[serde(rename = "type")]
    value_type: ValueType,
    /// How to show its values, such as `bytes` or `verdict`.
    unit: Option<String>,
    /// The most characters in a value to compare it with.
    size: Option<usize>,
    /// Whether a row has several values. A condition then holds if it holds for any of them.
    is_list: bool,
    /// Whether several of `field_values` can be chosen at once.
    multi_selection: bool,
    /// In pixels.
    width: u32,
    operators: Vec<String>,
    /// What a choice can be. For text, suggestions.
    field_values: Vec<Choice>,
}

pub fn describe(
    tenant: &TenantContext,
    permissions: &[Permission],
    limits: &Limits,
    request: ConfigRequest,
) -> Result<QueryConfig> {
    let domain = request.query_domain.as_deref().filter(|domain| !domain.is_empty()).unwrap_or("email");
    let view = View::new(domain, request.include_copies.unwrap_or(true), tenant, permissions)?;
    let flags = &tenant.config.flags;
    let tables = EntityTable::all().into_iter().filter(|table| permissions.contains(&table.permission));
    let tables = tables.filter(|table| table.flag.is_none_or(|flag| flags.is_on(flag)));
    let fields = view.fields.iter().filter(|field| view.may_read_content || !field.reads_content());
    let first = view.table.usual_condition.map_or(Ok(&view.fields[0]), |id| view.field(id))?;
    let blank =
        Operator::of(first, flags).take(1).map(|operator| Condition::test(&first.id, operator.as_str(), vec![]));
    let is_offered = |action: &ActionKind| {
        action.entity_types.contains(&view.table.id) && action.needs().iter().all(|needed| permissions.contains(needed))
    };
    Ok(QueryConfig {
        domain: view.table.id,
        query_type: QueryType::Query,
        subtype: DEFAULT_SUBTYPE,
        saas_id: request.saas_id,
        entity_types: tables
            .map(|&EntityTable { id, label, has_copies, profile, .. }| EntityTypeInfo {
                id,
                label,
                has_copies,
                profile,
            })
            .collect(),
        apps: view.table.app.map(|_| sources(tenant)).unwrap_or_default(),
        fields: fields.map(|field| FieldInfo::of(field, flags)).collect(),
        operators: Operator::ALL.iter().flat_map(|operator| operator.describe()).collect(),
        // The first is the entity's id, which means nothing to a reader.
        ui_columns: view.usual_columns().split_off(1),
        ui_conditions: blank.collect(),
        actions: ActionKind::all().into_iter().copied().filter(is_offered).collect(),
        max_depth: limits.max_condition_depth,
        deadline_seconds: limits.max_query_seconds,
    })
}

/// The apps that bring entities in.
pub fn sources(tenant: &TenantContext) -> Vec<Choice> {
    let manifests = tenant.host_apps.iter().chain(tenant.plugins.iter().map(|plugin| plugin.manifest()));
    let sources = manifests.filter(|manifest| !manifest.entity_types.is_empty());
    sources.map(|manifest| Choice { value: manifest.id.clone(), label: manifest.label.clone() }).collect()
}

impl FieldInfo {
    fn of(field: &Field, flags: &Flags) -> Self {
        Self {
            id: field.id.clone(),
            db_id: (!field.is_content).then(|| field.id.clone()),
            db_sort_id: field.is_sortable().then(|| field.id.clone()),
            label: field.label.clone(),
            group: field.group.clone(),
            hidden: field.is_hidden,
            value_type: field.value_type,
            unit: field.unit.clone(),
            size: (field.value_type == ValueType::Text).then_some(MAX_TEXT_CHARS),
            is_list: field.among.is_some(),
            multi_selection: field.value_type == ValueType::Choice || !field.levels().is_empty(),
            width: field.width,
            operators: Operator::of(field, flags).flat_map(Operator::ids).collect(),
            field_values: field.choices.clone(),
        }
    }
}
