//! Fetched rows, which are the same from either database, and their decoding.
//!
//! Fetching is boxed and knows no row type. Otherwise its futures are compiled again inside each of their
//! hundreds of callers, which slows every build.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::BoxFuture;

use crate::{Error, Result, tables::Datum, values::Column};

/// What a row decodes to: a tuple, or a struct that derives this.
pub trait Row: Sized {
    fn read(row: &Fetched) -> Result<Self>;
}

pub struct Fetched {
    pub(crate) names: Arc<[String]>,
    pub(crate) values: Vec<Datum>,
}

impl Fetched {
    pub fn named<T: Column>(&self, name: &str) -> Result<T> {
        self.at(self.position(name).ok_or_else(|| missing(name))?)
    }

    pub fn named_or_default<T: Column + Default>(&self, name: &str) -> Result<T> {
        self.position(name).map_or_else(|| Ok(T::default()), |index| self.at(index))
    }

    fn at<T: Column>(&self, index: usize) -> Result<T> {
        let datum = self.values.get(index).ok_or_else(|| missing(&index.to_string()))?;
        T::decode(datum).map_err(|cause| self.unfit(index, &cause))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().rposition(|known| known == name)
    }

    fn unfit(&self, index: usize, cause: &str) -> Error {
        Error::Decode(format!("the column {}: {cause}", self.names[index]))
    }
}

fn missing(column: &str) -> Error {
    Error::Decode(format!("there is no column {column}"))
}

macro_rules! tuples {
    ([$($known:ident $place:tt)*]) => {};
    ([$($known:ident $place:tt)*] $next:ident $index:tt $($rest:tt)*) => {
        impl<$($known: Column,)* $next: Column> Row for ($($known,)* $next,) {
            fn read(row: &Fetched) -> Result<Self> {
                Ok(($(row.at($place)?,)* row.at($index)?,))
            }
        }
        tuples!([$($known $place)* $next $index] $($rest)*);
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

pub(crate) fn all<T: Row>(rows: &[Fetched]) -> Result<Vec<T>> {
    let mut decoded = Vec::with_capacity(rows.len());
    for row in rows {
        decoded.push(T::read(row)?);
    }
    Ok(decoded)
}

pub(crate) fn optional<T: Row>(rows: &[Fetched]) -> Result<Option<T>> {
    rows.first().map(T::read).transpose()
}

pub(crate) fn one<T: Row>(rows: &[Fetched]) -> Result<T> {
    T::read(rows.first().ok_or(Error::NoRow)?)
}

/// A read that gives `T` when it is awaited.
#[must_use]
pub struct Reading<'a, T> {
    pub(crate) fetching: BoxFuture<'a, Result<Vec<Fetched>>>,
    pub(crate) decode: fn(&[Fetched]) -> Result<T>,
}

impl<T> Future for Reading<'_, T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        match self.fetching.as_mut().poll(context) {
            Poll::Ready(rows) => Poll::Ready((self.decode)(&rows?)),
            Poll::Pending => Poll::Pending,
        }
    }
}
