//! The catalogue: every entity type that a query can range over, and every field that it can show, test or sort by.
//! Any module adds to it with `inventory::submit!`, and plugins through their manifests.

mod directory;
mod email;
mod field;
mod file;
mod messages;
mod scan;

use axum::http::StatusCode;
pub use field::{COPIES_OF_EMAIL, Field, Index};

use super::Column;
use crate::{
    access::roles::Permission,
    error::{Error, Result},
    tenants::TenantContext,
};

pub const ENTITY_ID: &str = "entity_id";
pub const COPY_ID: &str = "copy_id";

/// What an entity type's fields can depend on.
pub struct Scope<'a> {
    pub tenant: &'a TenantContext,
    /// Whether a row is one recipient's copy of an email.
    pub has_copies: bool,
}

pub struct EntityTable {
    pub id: &'static str,
    /// In the plural.
    pub label: &'static str,
    pub order: u32,
    /// It has `tenant_id` and `id`.
    pub table: &'static str,
    /// Which of its rows are of this type.
    pub filter: Option<&'static str>,
    /// Whether each row has one in `entities`, which fields may then use.
    pub has_entities: bool,
    pub has_copies: bool,
    /// The SQL for a row's app.
    pub app: Option<&'static str>,
    /// The shell's path under which a row opens.
    pub profile: Option<&'static str>,
    pub permission: Permission,
    /// It can be queried only while this flag of the tenant is on.
    pub flag: Option<&'static str>,
    pub usual_columns: &'static [&'static str],
    /// The field that a new condition starts from.
    pub usual_condition: Option<&'static str>,
    /// The order when none is asked for; otherwise the newest come first.
    pub sorted_by: Option<&'static str>,
    pub fields: fn(&Scope) -> Vec<Field>,
}

/// Fields that a module adds to another's entity type.
pub struct MoreFields {
    pub entity_type: &'static str,
    pub fields: fn(&Scope) -> Vec<Field>,
}

inventory::collect!(EntityTable);
inventory::collect!(MoreFields);

impl EntityTable {
    pub const PLAIN: Self = Self {
        id: "",
        label: "",
        order: 0,
        table: "",
        filter: None,
        has_entities: false,
        has_copies: false,
        app: None,
        profile: None,
        permission: Permission::ReadEntities,
        flag: None,
        usual_columns: &[],
        usual_condition: None,
        sorted_by: None,
        fields: |_| Vec::new(),
    };

    /// In display order.
    pub fn all() -> Vec<&'static Self> {
        let mut tables = Vec::from_iter(inventory::iter::<Self>);
        tables.sort_by_key(|table| table.order);
        tables
    }

    /// A domain is a type's id, or its plural.
    fn find(name: &str) -> Result<&'static Self> {
        let is_named = |table: &&Self| table.id == name || Some(table.id) == name.strip_suffix('s');
        Self::all().into_iter().find(is_named).ok_or_else(|| {
            let known = Vec::from_iter(Self::all().into_iter().map(|table| table.id)).join(", ");
            Error::invalid("unknown_entity_type", format!("There is no entity type {name:?}; the types are {known}."))
        })
    }
}

/// An entity type as one reader sees it.
pub struct View {
    pub table: &'static EntityTable,
    pub has_copies: bool,
    pub may_read_content: bool,
    pub fields: Vec<Field>,
}

impl View {
    pub fn new(name: &str, include_copies: bool, tenant: &TenantContext, permissions: &[Permission]) -> Result<Self> {
        let table = EntityTable::find(name)?;
        if !permissions.contains(&table.permission) {
            return Err(forbidden(&format!("A query over {}", table.label.to_lowercase()), table.permission));
        }
        if let Some(flag) = table.flag {
            tenant.config.flags.require(flag)?;
        }
        let scope = Scope { tenant, has_copies: include_copies && table.has_copies };
        let mut fields = (table.fields)(&scope);
        fields.push(Field::id(ENTITY_ID, "Id", format!("{}.id", table.table)).indexed(Index::Id));
        let more = inventory::iter::<MoreFields>.into_iter().filter(|more| more.entity_type == table.id);
        let mut more = Vec::from_iter(more.flat_map(|more| (more.fields)(&scope)));
        // The linker decides the order of registrations.
        more.sort_by(|one, other| one.group.cmp(&other.group));
        let fields = fields.into_iter().chain(more).map(|field| field.for_rows(scope.has_copies)).collect();
        let may_read_content = permissions.contains(&Permission::ReadContent);
        Ok(Self { table, has_copies: scope.has_copies, may_read_content, fields })
    }

    /// By its id, or by its name in a profile: `messageId` is `message_id`.
    pub fn field(&self, id: &str) -> Result<&Field> {
        let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let is_meant = |field: &&Field| field.profile_name == Some(id) || plain(&field.id) == plain(id);
        match self.fields.iter().find(|field| field.id == id).or_else(|| self.fields.iter().find(is_meant)) {
            Some(field) if field.reads_content() && !self.may_read_content => {
                Err(forbidden(&format!("The field {id}"), Permission::ReadContent))
            }
            Some(field) => Ok(field),
            None => {
                let (id, kind) = (String::from_iter(id.chars().take(100)), self.table.id);
                let detail = format!("There is no {kind} field {id:?}. A plugin's fields exist while it is enabled.");
                Err(Error::invalid("unknown_field", detail))
            }
        }
    }

    pub fn usual_columns(&self) -> Vec<Column> {
        let ids = [&ENTITY_ID].into_iter().chain(self.table.usual_columns.iter().filter(|id| **id != ENTITY_ID));
        ids.map(|id| Column { db_id: (*id).to_owned(), ..Column::default() }).collect()
    }
}

pub fn forbidden(what: &str, permission: Permission) -> Error {
    Error::refused(StatusCode::FORBIDDEN, "forbidden", format!("{what} needs the permission {permission}."))
}
