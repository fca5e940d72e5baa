//! Everything that SQLite and PostgreSQL spell differently.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// Whether `text` holds the bound `needle`, in which no character is special.
    pub fn contains(self, text: &str, needle: &str) -> String {
        match self {
            Self::Sqlite => format!("instr({text}, {needle}) > 0"),
            // LIKE, as only that can use a trigram index.
            Self::Postgres => format!(
                "{text} LIKE '%' || replace(replace(replace({needle}, '!', '!!'), '%', '!%'), '_', '!_') || '%' ESCAPE '!'"
            ),
        }
    }

    /// Whether `text` matches the bound `pattern`, which must mean the same to both engines.
    pub fn matches(self, text: &str, pattern: &str) -> String {
        format!("{text} {} {pattern}", if self == Self::Sqlite { "REGEXP" } else { "~" })
    }

    /// Joins `table` as the inner loop. Without statistics, SQLite takes a tenant to have ten rows and may
    /// turn the loops round.
    pub fn join(self, table: &str, on: &str) -> String {
        format!(" {} {table} ON {on}", if self == Self::Sqlite { "CROSS JOIN" } else { "JOIN" })
    }

    /// `table`, to be read through `index`. PostgreSQL's planner needs no such help.
    pub fn through_index(self, table: &str, index: &str) -> String {
        if self == Self::Sqlite { format!("{table} INDEXED BY {index}") } else { table.to_owned() }
    }

    /// Whether the trigram index is a table, `emails_trigrams`, that a query has to name.
    pub fn has_trigram_table(self) -> bool {
        self == Self::Sqlite
    }

    /// An aggregate that gives `value` as the text of a JSON array, which may be null for no rows.
    pub fn json_list(self, value: &str, order: &str) -> String {
        match self {
            Self::Sqlite => format!("json_group_array({value} ORDER BY {order})"),
            Self::Postgres => format!("CAST(json_agg({value} ORDER BY {order}) AS TEXT)"),
        }
    }

    /// Expands `$tenant`, `$skip_locked`, which SQLite's writer does not need, and two ways to pass many rows in `$1`.
    /// `$pairs` is the rows `key, value` of a JSON object of strings. `$rows` is the rows `value` of a JSON array of
    /// arrays, whose cells are `value ->> 0` and so on.
    pub(crate) fn translate(self, text: &str, tenant: &str) -> String {
        let (skip_locked, pairs, rows) = match self {
            Self::Sqlite => ("", "json_each($1)", "json_each($1)"),
            Self::Postgres => {
                ("FOR UPDATE SKIP LOCKED", "json_each_text(CAST($1 AS json))", "json_array_elements(CAST($1 AS json))")
            }
        };
        let names = [("tenant", tenant), ("skip_locked", skip_locked), ("pairs", pairs), ("rows", rows)];
        let (mut pieces, mut translated) = (text.split('$'), String::with_capacity(text.len() + 40));
        translated.extend(pieces.next());
        for piece in pieces {
            let named = names.iter().find_map(|(name, meaning)| Some([*meaning, piece.strip_prefix(name)?]));
            translated.extend(named.unwrap_or(["$", piece]));
        }
        translated
    }

    pub(crate) fn translate_schema(self, schema: &str) -> String {
        match self {
            Self::Sqlite => schema.to_owned(),
            // The "C" collation sorts bytewise, as SQLite does.
            Self::Postgres => {
                schema.replace(" TEXT", " TEXT COLLATE \"C\"").replace(" BLOB", " BYTEA").replace(" WITHOUT ROWID", "")
            }
        }
    }

    /// Keeps a second process out of the migrations. On SQLite, being the writer does that.
    pub(crate) fn migration_lock(self) -> Option<&'static str> {
        (self == Self::Postgres).then_some("SELECT pg_advisory_xact_lock(hashtext('postern migrations'))")
    }

    pub(crate) fn row_security_exemption(self) -> Option<&'static str> {
        (self == Self::Postgres).then_some("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
    }
}
