//! PostgreSQL: a pool, in which every use of a connection is a transaction that names its tenant.

use std::sync::Arc;

use futures_util::{StreamExt, stream::BoxStream};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, PgPool, Postgres, Row, TypeInfo,
    postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow},
    query::Query,
};

use crate::{Error, Fetched, Result, Statement, Value, tables::Datum};

const CONNECTIONS: u32 = 16;

pub(crate) type Transaction = sqlx::Transaction<'static, Postgres>;

pub(crate) async fn connect(url: &str) -> Result<PgPool> {
    let options = url.parse::<PgConnectOptions>()?.disable_statement_logging();
    // The pool would retry for 30 s and then report only a timeout; this names the cause at once.
    sqlx::Connection::close(options.connect().await?).await?;
    Ok(PgPoolOptions::new().max_connections(CONNECTIONS).connect_lazy_with(options))
}

pub(crate) async fn begin(pool: PgPool, tenant: i64) -> Result<Transaction> {
    let begin = AssertSqlSafe(format!("BEGIN; {}", set_tenant(tenant)));
    // In a task of its own: a BEGIN that is cancelled halfway would go back to the pool still open.
    let begun = tokio::spawn(async move { pool.begin_with(begin).await });
    Ok(begun.await.map_err(|_| Error::Closed)??)
}

pub(crate) fn set_tenant(tenant: i64) -> String {
    format!("SET LOCAL postern.tenant = '{tenant}'")
}

pub(crate) fn query(statement: Statement) -> Query<'static, Postgres, PgArguments> {
    let mut query = sqlx::query(AssertSqlSafe(statement.text.into_owned()));
    for value in statement.values {
        query = match value {
            Value::Bool(flag) => query.bind(flag),
            Value::BigInt(number) => query.bind(number),
            Value::String(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        };
    }
    query
}

pub(crate) fn rows<'a>(
    transaction: &'a mut Transaction,
    query: Query<'static, Postgres, PgArguments>,
) -> BoxStream<'a, Result<Fetched>> {
    let mut names = None::<Arc<[String]>>;
    let fetched = move |row: sqlx::Result<PgRow>| {
        let row = row?;
        let names = names.get_or_insert_with(|| row.columns().iter().map(|column| column.name().into()).collect());
        let values = (0..names.len()).map(|index| datum(&row, index)).collect::<Result<_>>()?;
        Ok(Fetched { names: names.clone(), values })
    };
    query.fetch(&mut **transaction).map(fetched).boxed()
}

fn datum(row: &PgRow, index: usize) -> Result<Datum> {
    let datum = match row.column(index).type_info().name() {
        "INT8" => row.try_get::<Option<_>, _>(index)?.map(Datum::Integer),
        "INT4" => row.try_get::<Option<i32>, _>(index)?.map(|number| Datum::Integer(number.into())),
        "BOOL" => row.try_get::<Option<_>, _>(index)?.map(Datum::Boolean),
        "BYTEA" => row.try_get::<Option<_>, _>(index)?.map(Datum::Bytes),
        "VOID" => None,
        _ => row.try_get::<Option<_>, _>(index)?.map(Datum::Text),
    };
    Ok(datum.unwrap_or(Datum::Null))
}
