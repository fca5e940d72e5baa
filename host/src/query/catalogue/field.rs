//! One field, with its SQL.

use std::fmt::Display;

use postern_registry::Choice;

use crate::query::ValueType;

pub const COPIES_OF_EMAIL: &str = "c.tenant_id = emails.tenant_id AND c.email_id = emails.id";

#[derive(Clone)]
pub struct Field {
    pub id: String,
    pub label: String,
    /// Its heading in the builder's lists.
    pub group: String,
    pub value_type: ValueType,
    /// What a choice can be, in sort order. For text, suggestions. For a number, the names of its levels.
    pub choices: Vec<Choice>,
    pub unit: Option<String>,
    /// In pixels.
    pub width: u32,
    /// The SQL for what is shown.
    pub value: String,
    /// The SQL for what is compared and sorted.
    pub key: String,
    pub among: Option<Among>,
    pub index: Index,
    /// The column of the trigram index that covers `key`.
    pub trigrams: Option<&'static str>,
    /// What a profile calls it, where that is another word.
    pub profile_name: Option<&'static str>,
    pub is_nullable: bool,
    /// A tenant's flag keeps it from being shown.
    pub is_hidden: bool,
    /// Only those who may read content can search it, and nobody can show it.
    pub is_content: bool,
    /// It holds pieces of the content. Only those who may read that can search or show it.
    pub is_quotation: bool,
    is_of_copy: bool,
}

/// The rows that hold a field's several values.
#[derive(Clone)]
pub struct Among {
    /// What follows `FROM`, ending in a `WHERE` clause.
    pub rows: String,
    pub order: String,
}

/// What finds the rows with a given value quickly.
#[derive(Clone, PartialEq)]
pub enum Index {
    None,
    /// It is the primary key.
    Id,
    /// It is the time in the primary key.
    TimeOfId,
    /// An index of the entity type's own table.
    Own(&'static str),
    Entities(&'static str),
    /// A `SELECT` of the ids of the entities that own the field's rows, ending in a `WHERE` clause.
    Lookup(String),
    /// An index of just those copies in which the column `flag` is true.
    FlaggedCopies {
        index: &'static str,
        flag: &'static str,
    },
}

impl Field {
    fn new(id: &str, label: &str, value_type: ValueType, sql: String, width: u32) -> Self {
        Self {
            id: id.to_owned(),
            label: label.to_owned(),
            group: "General".to_owned(),
            value_type,
            choices: Vec::new(),
            unit: None,
            width,
            key: sql.clone(),
            value: sql,
            among: None,
            index: Index::None,
            trigrams: None,
            profile_name: None,
            is_nullable: false,
            is_hidden: false,
            is_content: false,
            is_quotation: false,
            is_of_copy: false,
        }
    }

    /// `folded` is the same text after [`postern_store::fold`].
    pub fn text(id: &str, label: &str, sql: impl Into<String>, folded: impl Into<String>) -> Self {
        Self { key: folded.into(), ..Self::new(id, label, ValueType::Text, sql.into(), 220) }
    }

    /// Text whose letters are all ASCII, which is as far as both databases agree on `lower`.
    pub fn ascii(id: &str, label: &str, sql: impl Into<String>) -> Self {
        let sql = sql.into();
        Self::text(id, label, &sql, format!("lower(({sql}))"))
    }

    /// Text that is stored folded.
    pub fn folded(id: &str, label: &str, sql: impl Into<String>) -> Self {
        Self::new(id, label, ValueType::Text, sql.into(), 220)
    }

    pub fn id(id: &str, label: &str, sql: impl Into<String>) -> Self {
        Self::new(id, label, ValueType::Id, sql.into(), 170)
    }

    /// `sql` must give a `BIGINT`.
    pub fn number(id: &str, label: &str, sql: impl Into<String>) -> Self {
        Self::new(id, label, ValueType::Number, sql.into(), 120)
    }

    pub fn boolean(id: &str, label: &str, sql: impl Into<String>) -> Self {
        Self::new(id, label, ValueType::Boolean, sql.into(), 130)
    }

    pub fn time(id: &str, label: &str, sql: impl Into<String>) -> Self {
        Self::new(id, label, ValueType::Time, sql.into(), 160)
    }

    /// `words` are lower-case identifiers, in sort order.
    pub fn choice(id: &str, label: &str, sql: impl Into<String>, words: impl IntoIterator<Item: Display>) -> Self {
        let choices = words.into_iter().map(|word| {
            let value = word.to_string();
            Choice { label: value[..1].to_uppercase() + &value[1..].replace('_', " "), value }
        });
        Self::new(id, label, ValueType::Choice, sql.into(), 140).offering(choices.collect())
    }

    pub fn offering(self, choices: Vec<Choice>) -> Self {
        Self { choices, ..self }
    }

    /// Offers each value under its label.
    pub fn naming<V: Display, L: Display>(self, names: impl IntoIterator<Item = (V, L)>) -> Self {
        let choice = |(value, label): (V, L)| Choice { value: value.to_string(), label: label.to_string() };
        self.offering(names.into_iter().map(choice).collect())
    }

    /// It has a value for each of these rows: what follows `FROM`, ending in a `WHERE` clause.
    pub fn among(self, rows: impl Into<String>) -> Self {
        let order = self.key.clone();
        self.among_in_order(rows, &order)
    }

    pub fn among_in_order(self, rows: impl Into<String>, order: &str) -> Self {
        Self { among: Some(Among { rows: rows.into(), order: order.to_owned() }), ..self }
    }

    /// Its SQL reads `c`, one of the email's copies.
    pub fn of_copy(self) -> Self {
        Self { is_of_copy: true, ..self }
    }

    pub fn nullable(self) -> Self {
        Self { is_nullable: true, ..self }
    }

    pub fn group(self, group: &str) -> Self {
        Self { group: group.to_owned(), ..self }
    }

    pub fn width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    pub fn unit(self, unit: &str) -> Self {
        Self { unit: Some(unit.to_owned()), ..self }
    }

    pub fn indexed(self, index: Index) -> Self {
        Self { index, ..self }
    }

    pub fn with_trigrams(self, column: &'static str) -> Self {
        Self { trigrams: Some(column), ..self }
    }

    pub fn in_profile(self, name: &'static str) -> Self {
        Self { profile_name: Some(name), ..self }
    }

    pub fn shown_if(self, is_shown: bool) -> Self {
        Self { is_hidden: !is_shown, ..self }
    }

    pub fn content(self) -> Self {
        Self { is_content: true, ..self }
    }

    pub fn quotation(self) -> Self {
        Self { is_quotation: true, ..self }
    }

    /// The names of a number's values, such as a severity's.
    pub fn levels(&self) -> &[Choice] {
        if self.value_type == ValueType::Number { self.choices.as_slice() } else { &[] }
    }

    pub fn reads_content(&self) -> bool {
        self.is_content || self.is_quotation
    }

    /// A cursor would give a hidden value away.
    pub fn is_sortable(&self) -> bool {
        self.among.is_none() && !self.is_hidden && !self.is_content
    }

    /// Where a row is a whole email, a copy's field has the values of all copies, and a yes for one is a yes for all.
    pub(super) fn for_rows(mut self, has_copies: bool) -> Self {
        if has_copies || !self.is_of_copy {
            return self;
        }
        let copies = format!("email_copies c WHERE {COPIES_OF_EMAIL}");
        match &mut self.among {
            Some(among) => among.rows = format!("email_copies c CROSS JOIN {} AND {COPIES_OF_EMAIL}", among.rows),
            None if self.value_type == ValueType::Boolean => {
                self.key = format!("EXISTS (SELECT 1 FROM {copies} AND ({}))", self.key);
                self.value.clone_from(&self.key);
            }
            None => return self.among_in_order(copies, "c.id"),
        }
        self
    }
}

/// Puts those of `fields` under one heading.
pub fn grouped(group: &str, fields: Vec<Field>) -> Vec<Field> {
    fields.into_iter().map(|field| field.group(group)).collect()
}
