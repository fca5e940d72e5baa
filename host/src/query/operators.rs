//! What a condition can ask of a field.

use postern_store::words;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Field, ValueType};
use crate::{
    error::{Error, Result},
    tenants::Flags,
};

const NEGATION: &str = "not_";

words! {
    /// Each also has its negation, with `not_` in front.
    pub enum Operator {
        Contains = "contains",
        Is = "is",
        In = "in",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
        ContainsAny = "contains_any",
        Matches = "matches",
        WithinLast = "within_last",
        GreaterThan = "greater_than",
        LessThan = "less_than",
        Between = "between",
        IsEmpty = "is_empty",
    }
}

#[derive(Serialize, ToSchema)]
pub struct OperatorInfo {
    id: String,
    label: &'static str,
    /// A sentence in which `{field}`, `{0}` and `{1}` stand for the field and the values.
    expression: String,
    /// How many values it takes. A list operator takes that many or more.
    arity: usize,
    is_list: bool,
    uses_regex: bool,
    /// It holds for every row for which its counterpart does not, those without a value among them.
    is_negation: bool,
    /// `folded` when it compares case-folded text, otherwise `none`.
    analyzer: &'static str,
}

impl Operator {
    /// The operator of `field` that `id` names, and whether it is negated.
    pub fn find(id: &str, field: &Field, flags: &Flags) -> Result<(Self, bool)> {
        let positive = id.strip_prefix(NEGATION).unwrap_or(id);
        let found = Self::of(field, flags).find(|operator| operator.as_str() == positive);
        found.map(|operator| (operator, positive != id)).ok_or_else(|| {
            let known = Vec::from_iter(Self::of(field, flags).map(Self::as_str)).join(", ");
            let detail = format!("The field {} has no operator {id:?}; it has {known}, each also with not_.", field.id);
            Error::invalid("unknown_operator", detail)
        })
    }

    pub fn of(field: &Field, flags: &Flags) -> impl Iterator<Item = Self> {
        let (kind, has_text_lists) = (field.value_type, flags.is_on(Flags::QUERY_LIST_OPERATORS));
        Self::ALL.iter().copied().filter(move |operator| match operator {
            Self::Is => true,
            Self::In if kind == ValueType::Text => has_text_lists,
            Self::In => !matches!(kind, ValueType::Boolean | ValueType::Time),
            Self::ContainsAny => kind == ValueType::Text && has_text_lists,
            Self::Contains | Self::StartsWith | Self::EndsWith | Self::Matches => kind == ValueType::Text,
            Self::WithinLast => kind == ValueType::Time,
            Self::GreaterThan | Self::LessThan | Self::Between => matches!(kind, ValueType::Number | ValueType::Time),
            Self::IsEmpty => kind == ValueType::Text || field.is_nullable || field.among.is_some(),
        })
    }

    pub fn ids(self) -> [String; 2] {
        [self.to_string(), format!("{NEGATION}{self}")]
    }

    pub fn check_arity(self, id: &str, field: &Field, given: usize) -> Result<()> {
        if given == self.arity() || self.is_list() && given > self.arity() {
            return Ok(());
        }
        let wanted =
            if self.is_list() { "at least one value" } else { ["no value", "one value", "two values"][self.arity()] };
        Err(Error::invalid("wrong_arity", format!("{id} on {} takes {wanted}, not {given}.", field.id)))
    }

    pub fn describe(self) -> impl Iterator<Item = OperatorInfo> {
        let values = ["", " {0}", " {0} and {1}"][self.arity()];
        let is_for_text =
            !matches!(self, Self::WithinLast | Self::GreaterThan | Self::LessThan | Self::Between | Self::IsEmpty);
        self.ids().into_iter().zip(self.labels()).map(move |(id, label)| OperatorInfo {
            is_negation: id.starts_with(NEGATION),
            id,
            label,
            expression: format!("{{field}} {label}{values}"),
            arity: self.arity(),
            is_list: self.is_list(),
            uses_regex: self == Self::Matches,
            analyzer: if is_for_text { "folded" } else { "none" },
        })
    }

    fn arity(self) -> usize {
        match self {
            Self::IsEmpty => 0,
            Self::Between => 2,
            _ => 1,
        }
    }

    fn is_list(self) -> bool {
        matches!(self, Self::In | Self::ContainsAny)
    }

    fn labels(self) -> [&'static str; 2] {
        match self {
            Self::Contains => ["contains", "does not contain"],
            Self::Is => ["is", "is not"],
            Self::In => ["is one of", "is none of"],
            Self::StartsWith => ["starts with", "does not start with"],
            Self::EndsWith => ["ends with", "does not end with"],
            Self::ContainsAny => ["contains any of", "contains none of"],
            Self::Matches => ["matches regex", "does not match regex"],
            Self::WithinLast => ["is in the last", "is not in the last"],
            Self::GreaterThan => ["is more than", "is not more than"],
            Self::LessThan => ["is less than", "is not less than"],
            Self::Between => ["is between", "is not between"],
            Self::IsEmpty => ["is empty", "is not empty"],
        }
    }
}
