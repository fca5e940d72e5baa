//! A field's values, between JSON and SQL.

use postern_registry::Choice;
use postern_store::{Cell, Id, Param, Time, Value as Bound, fold, words};
use serde_json::{Value, json};

pub const MAX_TEXT_CHARS: usize = 2000;

words! {
    pub enum ValueType {
        Id = "id",
        Text = "text",
        Choice = "choice",
        Number = "number",
        Boolean = "boolean",
        Time = "time",
    }
}

impl ValueType {
    /// The value as a field's key holds it, or what was expected instead. Times are read by [`super::dates`].
    pub(super) fn to_key(self, choices: &[Choice], given: &Value) -> Result<Bound, String> {
        let text = given.as_str().map_or_else(|| given.to_string(), str::to_owned);
        let is_text = (given.is_string() || given.is_number()) && text.chars().count() <= MAX_TEXT_CHARS;
        let word = text.trim().to_ascii_lowercase();
        let key = match self {
            Self::Id => word.parse::<Id>().ok().map(|id| id.to_value()),
            Self::Text => is_text.then(|| fold(&text).into()),
            Self::Choice => choices.iter().any(|choice| choice.value == word).then(|| word.into()),
            Self::Number | Self::Time => word.parse::<i64>().ok().map(Into::into),
            Self::Boolean => word.parse::<bool>().ok().map(Into::into),
        };
        key.ok_or_else(|| match self {
            Self::Id => "an id of 16 hex digits".to_owned(),
            Self::Text => format!("text of at most {MAX_TEXT_CHARS} characters"),
            Self::Choice => {
                format!("one of {}", Vec::from_iter(choices.iter().map(|choice| &*choice.value)).join(", "))
            }
            Self::Number | Self::Time => "a whole number".to_owned(),
            Self::Boolean => "true or false".to_owned(),
        })
    }

    pub(super) fn to_json(self, cell: Cell) -> Value {
        match (self, cell) {
            (_, Cell::Null) => Value::Null,
            (_, Cell::Text(text)) => text.into(),
            (Self::Id, Cell::Integer(id)) => json!(Id(id)),
            (Self::Time, Cell::Integer(millis)) => json!(Time(millis)),
            (Self::Boolean, Cell::Integer(flag)) => (flag != 0).into(),
            (_, Cell::Integer(number)) => number.into(),
        }
    }

    /// From the JSON array that the database made of several values: each once, and none that is empty.
    pub(super) fn list_to_json(self, cell: Cell) -> serde_json::Result<Value> {
        let Cell::Text(list) = cell else { return Ok(json!([])) };
        let mut seen = std::collections::HashSet::new();
        let mut items: Vec<Value> = serde_json::from_str(&list)?;
        items.retain(|item| !item.is_null() && item != "" && seen.insert(item.clone()));
        Ok(items.into_iter().map(|item| item.as_i64().map_or(item, |raw| self.to_json(Cell::Integer(raw)))).collect())
    }
}
