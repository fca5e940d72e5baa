//! Rows as JSON lines, in parts small enough to hold.

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{TryStreamExt, stream::BoxStream};
use postern_store::tables::{Column, Datum, Kind, Table};
use serde_json::{Map, Value};

use super::Sink;

const PART_BYTES: usize = 4 << 20;

/// Gives a value as it is written, or `None` to leave it out.
pub type Render = fn(&Table, &Column, Datum) -> Option<Value>;

pub fn to_json(datum: Datum) -> Value {
    match datum {
        Datum::Null => Value::Null,
        Datum::Integer(number) => number.into(),
        Datum::Text(text) => text.into(),
        Datum::Boolean(flag) => flag.into(),
        Datum::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
    }
}

/// Sends them as `FOLDER/000001.jsonl` and so on, and gives their number.
pub(super) async fn send(
    sink: &Sink,
    folder: &str,
    table: &Table,
    mut rows: BoxStream<'_, postern_store::Result<Vec<Datum>>>,
    render: Render,
) -> anyhow::Result<u64> {
    let (mut lines, mut parts, mut count) = (Vec::new(), 0, 0);
    loop {
        let row = rows.try_next().await?;
        if lines.len() >= PART_BYTES || row.is_none() && !lines.is_empty() {
            parts += 1;
            sink.send(format!("{folder}/{parts:06}.jsonl"), std::mem::take(&mut lines)).await?;
        }
        let Some(row) = row else { return Ok(count) };
        let mut object = Map::new();
        for (column, datum) in table.columns.iter().zip(row) {
            object.extend(render(table, column, datum).map(|value| (column.name.clone(), value)));
        }
        serde_json::to_writer(&mut lines, &object)?;
        lines.push(b'\n');
        count += 1;
    }
}

pub fn parse(table: &Table, lines: &[u8]) -> anyhow::Result<Vec<Vec<Datum>>> {
    let mut rows = Vec::new();
    for object in serde_json::Deserializer::from_slice(lines).into_iter::<Map<String, Value>>() {
        let mut object = object?;
        let datum = |Column { name, kind }: &Column| {
            let datum = object.remove(name).and_then(|value| from_json(*kind, value));
            datum.with_context(|| format!("a row of {} has no fitting {name}", table.name))
        };
        rows.push(table.columns.iter().map(datum).collect::<anyhow::Result<_>>()?);
    }
    Ok(rows)
}

fn from_json(kind: Kind, value: Value) -> Option<Datum> {
    match (kind, value) {
        (_, Value::Null) => Some(Datum::Null),
        (Kind::Integer, Value::Number(number)) => number.as_i64().map(Datum::Integer),
        (Kind::Text, Value::String(text)) => Some(Datum::Text(text)),
        (Kind::Boolean, Value::Bool(flag)) => Some(Datum::Boolean(flag)),
        (Kind::Bytes, Value::String(text)) => BASE64_STANDARD.decode(text).ok().map(Datum::Bytes),
        _ => None,
    }
}
