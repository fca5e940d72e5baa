//! SQL text with its bound values.

use std::borrow::Cow;

use serde::Serialize;

use crate::{Id, Json, Time};

/// A statement that both databases accept. `$1`, `$2`… are the arguments, and `$tenant` is the handle's tenant.
#[macro_export]
macro_rules! sql {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::Statement::new($text, vec![$($crate::Param::to_value(&$argument)),*])
    };
}

/// What is bound to a placeholder. `None` is a null of that type.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Bool(Option<bool>),
    BigInt(Option<i64>),
    String(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! values {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(Some(value.into()))
            }
        }
    )+};
}

values!(bool => Bool, i64 => BigInt, String => String, &str => String, Vec<u8> => Bytes);

#[derive(Debug, Clone)]
pub struct Statement {
    pub(crate) text: Cow<'static, str>,
    pub(crate) values: Vec<Value>,
}

impl Statement {
    /// The text is `'static` so that nothing a user typed can become part of it.
    pub fn new(text: &'static str, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    /// For the query service, whose text is made of its catalogue's SQL and of placeholders.
    pub fn composed(text: String, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }
}

pub trait Param {
    /// PostgreSQL wants even a null to have a type.
    const NULL: Value;

    fn to_value(&self) -> Value;
}

macro_rules! params {
    ($($type:ty => $variant:ident, |$value:ident| $convert:expr;)+) => {$(
        impl Param for $type {
            const NULL: Value = Value::$variant(None);

            fn to_value(&self) -> Value {
                let $value = self;
                $convert.into()
            }
        }
    )+};
}

params! {
    bool => Bool, |value| *value;
    i64 => BigInt, |value| *value;
    usize => BigInt, |value| *value as i64;
    Id => BigInt, |id| id.0;
    Time => BigInt, |time| time.0;
    // PostgreSQL cannot store a NUL in text.
    str => String, |text| text.replace('\0', "");
    String => String, |text| text.as_str().to_value();
    [u8] => Bytes, |bytes| bytes.to_vec();
}

impl<T: Serialize> Param for Json<T> {
    const NULL: Value = Value::String(None);

    fn to_value(&self) -> Value {
        serde_json::to_string(&self.0).expect("stored types have only text keys").into()
    }
}

impl<T: Param + ?Sized> Param for &T {
    const NULL: Value = T::NULL;

    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: Param> Param for Option<T> {
    const NULL: Value = T::NULL;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::to_value)
    }
}
