//! One connection. Everything here blocks.

use std::{
    ffi::OsString,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use regex::Regex;
use rusqlite::{Connection, OpenFlags, config::DbConfig, functions::FunctionFlags, types::ValueRef};

use super::{BUSY_TIMEOUT, pace::Pace};
use crate::{Error, Fetched, Result, Statement, Value, tables::Datum};

const CACHED_STATEMENTS: usize = 400;
/// A negative size is in KiB. `auto_vacuum` can be chosen only while the file is empty. Commits are synced by
/// [`LogSync`](super::log_sync::LogSync), and SQLite itself syncs only at checkpoints.
const WRITER_SETTINGS: &str = "
    PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
    PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 100000000";

pub struct Link {
    pub connection: Connection,
    pub pace: Pace,
}

impl Link {
    pub fn reader(path: &Path) -> Result<Self> {
        let link = Self::open(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
        link.connection.create_scalar_function("regexp", 2, flags, |call| {
            let pattern = call.get_or_create_aux(0, |pattern| Regex::new(pattern.as_str().unwrap_or_default()))?;
            Ok(call.get_raw(1).as_str().ok().map(|text| pattern.is_match(text)))
        })?;
        Ok(link)
    }

    /// It never waits for another process's lock, so that its owner can wait without a thread.
    pub fn writer(path: &Path) -> Result<Self> {
        let link = Self::open(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
        let deadline = Instant::now() + BUSY_TIMEOUT;
        // Changing the journal mode ignores the busy timeout, so two processes that create the file at once must retry.
        loop {
            match link.script(WRITER_SETTINGS) {
                Err(error) if error.is_busy() && Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(20));
                }
                outcome => break outcome?,
            }
        }
        link.connection.busy_timeout(Duration::ZERO)?;
        Ok(link)
    }

    fn open(path: &Path, access: OpenFlags) -> Result<Self> {
        let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // Or SQLite compiles many statements again whenever their values change. A partial index then serves only
        // statements that spell its condition out.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Ok(Self { connection, pace: Pace::default() })
    }

    pub fn log_path(&self) -> Result<PathBuf> {
        let file = |row: &rusqlite::Row| Ok([row.get_ref(2)?.as_bytes()?, b"-wal"].concat());
        Ok(OsString::from_vec(self.connection.query_row("PRAGMA database_list", [], file)?).into())
    }

    pub fn script(&self, script: &str) -> Result<()> {
        let mut batch = rusqlite::Batch::new(&self.connection, script);
        while let Some(mut statement) = rusqlite::fallible_iterator::FallibleIterator::next(&mut batch)? {
            // A vacuum frees one page for each row that it gives.
            let mut rows = statement.raw_query();
            while rows.next()?.is_some() {}
        }
        Ok(())
    }

    /// For a statement that is run often, and has no values or rows.
    pub fn command(&self, text: &str) -> Result<()> {
        self.connection.prepare_cached(text)?.raw_execute()?;
        Ok(())
    }

    /// Gives the number of rows changed.
    pub fn run(&mut self, statement: Statement, mut take: impl FnMut(Fetched) -> Result<()>) -> Result<u64> {
        let mut prepared = self.connection.prepare_cached(&statement.text)?;
        let started = Instant::now();
        bind(&mut prepared, &statement.values)?;
        let (mut rows, mut names) = (prepared.raw_query(), None::<Arc<[String]>>);
        while let Some(row) = rows.next()? {
            let names = names.get_or_insert_with(|| row.as_ref().column_names().map(From::from).collect());
            let values = (0..names.len()).map(|index| datum(row.get_ref(index)?)).collect::<Result<_>>()?;
            take(Fetched { names: names.clone(), values })?;
        }
        let now = Instant::now();
        self.pace.note(statement.text.into_owned(), now - started, now);
        Ok(self.connection.changes())
    }
}

/// To SQLite, `$2` is a name, and its number is that of its first appearance.
fn bind(prepared: &mut rusqlite::Statement, values: &[Value]) -> Result<()> {
    for index in 1..=prepared.parameter_count() {
        let number = prepared.parameter_name(index).and_then(|name| name[1..].parse().ok()).unwrap_or(index);
        match values.get(number.wrapping_sub(1)) {
            Some(Value::Bool(flag)) => prepared.raw_bind_parameter(index, flag),
            Some(Value::BigInt(number)) => prepared.raw_bind_parameter(index, number),
            Some(Value::String(text)) => prepared.raw_bind_parameter(index, text),
            Some(Value::Bytes(bytes)) => prepared.raw_bind_parameter(index, bytes),
            None => return Err(Error::Unbound(number)),
        }?;
    }
    Ok(())
}

fn datum(value: ValueRef) -> Result<Datum> {
    Ok(match value {
        ValueRef::Null => Datum::Null,
        ValueRef::Integer(number) => Datum::Integer(number),
        ValueRef::Text(text) => {
            Datum::Text(str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text).into(), From::from))
        }
        ValueRef::Blob(bytes) => Datum::Bytes(bytes.to_vec()),
        ValueRef::Real(_) => return Err(Error::Decode("a column holds a fraction".into())),
    })
}
