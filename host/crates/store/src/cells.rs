//! Rows whose columns are chosen at run time.

use crate::{Error, Fetched, Result, tables::Datum};

/// Booleans read as 0 and 1, as SQLite has no others.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

pub struct Cells(pub Vec<Cell>);

impl Cells {
    pub(crate) fn of(row: Fetched) -> Result<Self> {
        let cell = |datum| match datum {
            Datum::Null => Ok(Cell::Null),
            Datum::Integer(number) => Ok(Cell::Integer(number)),
            Datum::Boolean(flag) => Ok(Cell::Integer(flag.into())),
            Datum::Text(text) => Ok(Cell::Text(text)),
            Datum::Bytes(_) => Err(Error::Decode("a search cannot give bytes".into())),
        };
        row.values.into_iter().map(cell).collect::<Result<_>>().map(Self)
    }
}
