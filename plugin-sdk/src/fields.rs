//! Reading a service's JSON, in which nearly any field can be missing or null.

use serde_json::{Map, Value};

use crate::{Error, Result};

/// Each `path` is keys joined by `/`, such as `"owner/email"`.
pub trait Fields {
    /// Null if any step is missing.
    fn at(&self, path: &str) -> &Value;

    /// Empty if it is missing.
    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// `None` if it is missing or empty.
    fn optional(&self, path: &str) -> Option<String> {
        Some(self.text(path)).filter(|text| !text.is_empty()).map(Into::into)
    }

    fn required(&self, path: &str) -> Result<String> {
        self.optional(path).ok_or_else(|| Error::failed(format!("the service's answer has no {path}")))
    }

    /// Whether written as a number or as text.
    fn number(&self, path: &str) -> Option<u64> {
        let whole = || self.decimal(path).filter(|number| *number >= 0.0 && number.fract() == 0.0);
        self.at(path).as_u64().or_else(|| self.text(path).parse().ok()).or_else(|| Some(whole()? as u64))
    }

    /// Likewise.
    fn decimal(&self, path: &str) -> Option<f64> {
        self.at(path).as_f64().or_else(|| self.text(path).parse().ok())
    }

    fn flag(&self, path: &str) -> bool {
        self.at(path).as_bool().unwrap_or(false)
    }

    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    /// Empty if it is missing.
    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, path: &str) -> Vec<String> {
        self.list(path).iter().filter_map(Value::as_str).map(Into::into).collect()
    }

    /// From RFC 3339 to milliseconds since 1970.
    #[cfg(feature = "time")]
    fn time(&self, path: &str) -> Option<i64> {
        crate::time::parse(self.text(path))
    }
}

impl Fields for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('/').fold(self, |value, key| &value[key])
    }
}

/// The fields of a `json!({…})` that are not null, for `particulars` and a permission's `fields`.
pub fn object(value: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = value else { return Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}
