//! Compiles a condition tree. Only the catalogue supplies SQL; whatever the caller sent is a bound value.

use std::ops::RangeInclusive;

use postern_store::{Dialect, Time, Value as Bound};
use serde_json::Value;

use super::{
    Condition, Field, Junction, ValueType,
    catalogue::{Index, View},
    dates,
    lead::{Hints, Lead},
    operators::Operator,
    pattern,
};
use crate::{
    error::{Error, Result},
    tenants::Flags,
};

// These keep the statement well within what both databases can parse.
const MAX_TERMS: usize = 500;
const MAX_VALUES: usize = 2000;
const MAX_PATTERNS: usize = 20;
/// How far another node's clock may be ahead.
const CLOCK_SKEW_MS: i64 = 300_000;

/// The values of a statement.
#[derive(Clone, Default)]
pub struct Bindings(pub Vec<Bound>);

impl Bindings {
    /// Gives its placeholder.
    pub fn add(&mut self, value: impl Into<Bound>) -> String {
        self.0.push(value.into());
        format!("${}", self.0.len())
    }
}

pub struct Compiler<'a> {
    view: &'a View,
    flags: &'a Flags,
    dialect: Dialect,
    max_depth: u64,
    now: Time,
    terms: usize,
    patterns: usize,
    pub bindings: Bindings,
    pub reads_content: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(view: &'a View, flags: &'a Flags, dialect: Dialect, max_depth: u64) -> Self {
        let (now, bindings) = (Time::now(), Bindings::default());
        Self { view, flags, dialect, max_depth, now, terms: 0, patterns: 0, bindings, reads_content: false }
    }

    pub fn condition(&mut self, condition: &Condition, depth: u64) -> Result<(String, Hints)> {
        self.add_terms(1)?;
        match (&condition.field_id, &condition.operator_id) {
            (Some(field), Some(operator)) if condition.conditions.is_empty() => {
                self.test(self.view.field(field)?, operator, &condition.values)
            }
            (None, None) if depth > self.max_depth => Err(Error::invalid(
                "condition_too_deep",
                format!("Groups can be nested at most {} deep.", self.max_depth),
            )),
            (None, None) if condition.values.is_empty() => {
                let members = condition.conditions.iter().map(|member| self.condition(member, depth + 1));
                let (terms, hints): (Vec<String>, Vec<Hints>) = members.collect::<Result<_>>()?;
                Ok(match condition.operator {
                    _ if terms.is_empty() => ("TRUE".to_owned(), Hints::default()),
                    Some(Junction::Or) => (joined(&terms, "OR"), Hints::any(hints)),
                    _ => (joined(&terms, "AND"), hints.into_iter().fold(Hints::default(), Hints::and)),
                })
            }
            _ => Err(Error::invalid(
                "invalid_condition",
                "A condition has either field_id and operator_id, or conditions.",
            )),
        }
    }

    fn add_terms(&mut self, count: usize) -> Result<()> {
        self.terms += count;
        if self.terms > MAX_TERMS { Err(too_large(MAX_TERMS, "conditions")) } else { Ok(()) }
    }

    fn test(&mut self, field: &Field, operator_id: &str, values: &[Value]) -> Result<(String, Hints)> {
        let (operator, is_negated) = Operator::find(operator_id, field, self.flags)?;
        operator.check_arity(operator_id, field, values.len())?;
        if self.bindings.0.len() + values.len() > MAX_VALUES {
            return Err(too_large(MAX_VALUES, "values"));
        }
        self.reads_content |= field.reads_content();

        let (mut test, mut hints) = self.compare(field, operator, values)?;
        match (&field.index, &field.among) {
            (Index::Lookup(owners), _) if matches!(operator, Operator::Is | Operator::In) => {
                (test, hints) = (format!("{}.id IN ({owners} AND {test})", self.view.table.table), Lead::Ids.into());
            }
            (Index::FlaggedCopies { index, flag }, None)
                if operator == Operator::Is && key_of(field, &values[0])? == Bound::from(true) =>
            {
                let copies = self.dialect.through_index("email_copies", index);
                let flagged = format!("SELECT email_id FROM {copies} WHERE tenant_id = $tenant AND {flag}");
                (test, hints) = (format!("(emails.id IN ({flagged}) AND {test})"), Lead::Ids.into());
            }
            (_, Some(among)) => test = format!("EXISTS (SELECT 1 FROM {} AND {test})", among.rows),
            _ => {}
        }
        // A null fails the test, and so passes its negation. Being empty is the negation of having a value.
        Ok(if is_negated == (operator == Operator::IsEmpty) {
            (test, hints)
        } else {
            (format!("(NOT COALESCE({test}, FALSE))"), Hints::default())
        })
    }

    /// The test of one of the field's values.
    fn compare(&mut self, field: &Field, operator: Operator, values: &[Value]) -> Result<(String, Hints)> {
        let key = format!("({})", field.key);
        let (test, hints) = match operator {
            Operator::IsEmpty if field.value_type == ValueType::Text => (format!("{key} <> ''"), Hints::default()),
            Operator::IsEmpty => (format!("{key} IS NOT NULL"), Hints::default()),
            Operator::Matches => {
                let pattern = self.pattern(field, &values[0])?;
                (self.dialect.matches(&key, &pattern), Hints::default())
            }
            Operator::Is | Operator::In if field.value_type != ValueType::Time => self.among(field, &key, values)?,
            _ if field.value_type == ValueType::Text => {
                self.add_terms(values.len() - 1)?;
                let tests = values.iter().map(|value| self.holds_text(field, &key, operator, value));
                let (tests, hints): (Vec<String>, Vec<Hints>) = tests.collect::<Result<_>>()?;
                (joined(&tests, "OR"), Hints::any(hints))
            }
            _ => {
                let range = self.range(field, operator, values)?;
                let (first, last) = (self.bindings.add(*range.start()), self.bindings.add(*range.end()));
                let hints = if field.index == Index::TimeOfId { Hints::times(&range) } else { Hints::default() };
                (format!("{key} BETWEEN {first} AND {last}"), hints)
            }
        };
        Ok((format!("({test})"), hints))
    }

    fn among(&mut self, field: &Field, key: &str, values: &[Value]) -> Result<(String, Hints)> {
        let keys = values.iter().map(|value| key_of(field, value)).collect::<Result<Vec<_>>>()?;
        let hints = match (&field.index, field.trigrams, &keys[..]) {
            (Index::Id, ..) => Lead::Ids.into(),
            (Index::Own(index), ..) => Lead::Own(index).into(),
            (Index::Entities(index), _, [_]) => Lead::Entities(index).into(),
            (_, Some(column), [Bound::String(Some(text))]) => Hints::text(column, text),
            _ => Hints::default(),
        };
        let places = Vec::from_iter(keys.into_iter().map(|key| self.bindings.add(key)));
        let test = match &places[..] {
            [place] => format!("{key} = {place}"),
            _ => format!("{key} IN ({})", places.join(", ")),
        };
        Ok((test, hints))
    }

    fn holds_text(&mut self, field: &Field, key: &str, operator: Operator, value: &Value) -> Result<(String, Hints)> {
        let Bound::String(Some(needle)) = key_of(field, value)? else { unreachable!("only text has these operators") };
        let hints = field.trigrams.map_or_else(Hints::default, |column| Hints::text(column, &needle));
        let (length, needle) = (needle.chars().count(), self.bindings.add(needle));
        let test = match operator {
            Operator::StartsWith => format!("substr({key}, 1, {length}) = {needle}"),
            Operator::EndsWith => format!("substr({key}, length({key}) + 1 - {length}) = {needle}"),
            _ => self.dialect.contains(key, &needle),
        };
        Ok((test, hints))
    }

    fn pattern(&mut self, field: &Field, value: &Value) -> Result<String> {
        self.patterns += 1;
        if self.patterns > MAX_PATTERNS {
            return Err(too_large(MAX_PATTERNS, "regular expressions"));
        }
        let typed = value.as_str().ok_or_else(|| wrong_value(field, "a regular expression as text", value))?;
        let pattern = pattern::translate(typed, self.dialect).map_err(|cause| {
            Error::invalid("invalid_regex", format!("The regex {} cannot be used: {cause}.", quoted(value)))
        })?;
        Ok(self.bindings.add(pattern))
    }

    /// The numbers or times for which the operator holds.
    fn range(&self, field: &Field, operator: Operator, values: &[Value]) -> Result<RangeInclusive<i64>> {
        let (first, last) = (&values[0], &values[values.len() - 1]);
        if operator == Operator::WithinLast {
            let period = first.as_str().and_then(dates::period);
            let period = period.ok_or_else(|| wrong_value(field, dates::PERIOD_FORMS, first))?;
            return Ok(self.now.0 - period..=self.now.0 + CLOCK_SKEW_MS);
        }
        let span = |value: &Value| -> Result<RangeInclusive<i64>> {
            if field.value_type == ValueType::Number {
                let Bound::BigInt(Some(number)) = key_of(field, value)? else { unreachable!("it is a number") };
                return Ok(number..=number);
            }
            let span = value.as_str().and_then(|typed| dates::span(typed, self.now));
            span.ok_or_else(|| wrong_value(field, dates::TIME_FORMS, value))
        };
        let (start, end) = (*span(first)?.start(), *span(last)?.end());
        Ok(match operator {
            Operator::GreaterThan => end.saturating_add(1)..=i64::MAX,
            Operator::LessThan => i64::MIN..=start.saturating_sub(1),
            _ if start > end => return Err(wrong_value(field, "the lower of two values first", first)),
            _ => start..=end,
        })
    }
}

fn joined(terms: &[String], junction: &str) -> String {
    format!("({})", terms.join(&format!(" {junction} ")))
}

fn key_of(field: &Field, value: &Value) -> Result<Bound> {
    field.value_type.to_key(&field.choices, value).map_err(|expected| wrong_value(field, &expected, value))
}

fn wrong_value(field: &Field, expected: &str, value: &Value) -> Error {
    Error::invalid("invalid_value", format!("The field {} takes {expected}, not {}.", field.id, quoted(value)))
}

fn quoted(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| format!("“{text}”"));
    if text.chars().count() > 80 { text.chars().take(80).chain(['…']).collect() } else { text }
}

fn too_large(limit: usize, what: &str) -> Error {
    Error::invalid("condition_too_large", format!("A query can have at most {limit} {what}."))
}
