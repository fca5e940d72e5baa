//! The fields of anything that is scanned: its verdict, links and findings, and what each tool said.

use postern_registry::{Choice, QueryField, QueryFieldKind, Tool};

use super::{Field, Index, Scope, field::grouped};
use crate::scan::Verdict;

const TAGS: &str = "entity_tags g WHERE g.tenant_id = entities.tenant_id AND g.entity_id = entities.id";
const TAGGED: &str = "SELECT g.entity_id FROM entity_tags g WHERE g.tenant_id = $tenant";
const LINK_OWNERS: &str = "SELECT t.root_id FROM search_terms t WHERE t.tenant_id = $tenant AND t.field = 'link_host'";

pub fn verdict(id: &str, label: &str, sql: impl Into<String>) -> Field {
    let choices = Verdict::ALL.iter().map(|verdict| Choice { value: verdict.to_string(), label: verdict.label() });
    Field::choice(id, label, sql, Verdict::ALL).offering(choices.collect()).unit("verdict")
}

/// Those of the table `entities`.
pub fn entity_fields(scope: &Scope) -> Vec<Field> {
    vec![
        verdict("verdict", "Verdict", "entities.verdict")
            .indexed(Index::Entities("entities_verdict"))
            .in_profile("entity_security_result"),
        Field::boolean("is_corrected", "Verdict corrected", "entities.corrected_verdict IS NOT NULL"),
        Field::text("tags", "Tags", "g.tag", "g.tag_fold").among(TAGS).indexed(Index::Lookup(TAGGED.to_owned())),
        Field::time("received_at", "Received", "entities.received_at").indexed(Index::TimeOfId),
        Field::time("created_at", "Stored", "entities.created_at"),
        Field::number("size", "Size", "entities.size").unit("bytes").in_profile("fileSize"),
        Field::folded("source", "App", "entities.app_id")
            .offering(crate::query::config::sources(scope.tenant))
            .width(140),
    ]
}

/// An entity together with what is attached to it.
pub struct Family {
    pub table: &'static str,
    pub has_attachments: bool,
}

impl Family {
    pub fn fields(&self, scope: &Scope) -> Vec<Field> {
        let mut hosts = self.texts("link_hosts", "Link host", "link_host");
        if self.has_attachments {
            hosts = hosts.indexed(Index::Lookup(LINK_OWNERS.to_owned()));
        }
        let severities = ["info", "low", "medium", "high"];
        let found = vec![
            self.texts("links", "Link", "link").width(360).quotation(),
            hosts,
            self.texts("findings", "Finding", "finding").width(360),
            self.texts("finding_codes", "Finding code", "finding_code")
                .offering(scope.tenant.tools().flat_map(|(_, tool)| tool.findings.clone()).collect()),
            Field::choice("finding_severities", "Finding severity", "t.value_fold", severities)
                .among(self.terms("finding_severity")),
        ];
        let scans =
            |tool: &&Tool| self.has_attachments || tool.entity_types.contains(&postern_registry::EntityType::File);
        let tools = scope.tenant.tools().map(|(_, tool)| tool).filter(|tool| !tool.judges_activity()).filter(scans);
        grouped("Links and findings", found).into_iter().chain(tools.flat_map(|tool| self.tool_fields(tool))).collect()
    }

    /// A field with the values of the terms called `term`.
    pub fn texts(&self, id: &str, label: &str, term: &str) -> Field {
        Field::text(id, label, "COALESCE(t.value, t.value_fold)", "t.value_fold").among(self.terms(term))
    }

    /// The SQL for a term that only the entity itself has, and only once.
    pub fn single(&self, term: &str) -> String {
        format!("SELECT MIN(t.value_fold) FROM {} AND t.entity_id = {}.id", self.terms(term), self.table)
    }

    // A manifest's ids go into the SQL here and below. Its check lets them hold only a-z, 0-9, - and _.
    fn terms(&self, term: &str) -> String {
        let table = self.table;
        let owner = match self.has_attachments {
            true => format!("t.root_id = {table}.id"),
            false => format!("t.root_id = COALESCE(entities.parent_id, {table}.id) AND t.entity_id = {table}.id"),
        };
        format!("search_terms t WHERE t.tenant_id = {table}.tenant_id AND {owner} AND t.field = '{term}'")
    }

    fn tool_fields(&self, tool: &Tool) -> Vec<Field> {
        let (id, label) = (&tool.id, &tool.label);
        let mut fields = vec![
            verdict(&format!("{id}.verdict"), &format!("{label}: verdict"), self.worst(tool, "verdict")).nullable(),
            Field::ascii(&format!("{id}.result"), &format!("{label}: own result"), self.worst(tool, "raw_result"))
                .nullable(),
        ];
        fields.extend(tool.query_fields.iter().map(|declared| self.declared(tool, declared)));
        grouped(label, fields)
    }

    /// A column of the tool's worst current result.
    fn worst(&self, tool: &Tool, column: &str) -> String {
        let table = self.table;
        let members = format!(
            "SELECT {table}.id UNION ALL SELECT id FROM entities a WHERE a.tenant_id = $tenant AND a.parent_id = {table}.id"
        );
        let ranks = Verdict::ALL.iter().enumerate().map(|(rank, verdict)| format!(" WHEN '{verdict}' THEN {rank}"));
        format!(
            "SELECT r.{column} FROM entities x CROSS JOIN results r
             WHERE x.tenant_id = $tenant AND x.id IN ({members})
               AND r.tenant_id = x.tenant_id AND r.entity_id = x.id AND r.scan = x.scans AND r.tool = '{}'
               AND r.status <> 'skipped' AND NOT (r.part = '' AND EXISTS (
                   SELECT 1 FROM results later WHERE later.tenant_id = r.tenant_id AND later.entity_id = r.entity_id
                   AND later.sequence > r.sequence AND later.tool = r.tool AND later.part = ''))
             ORDER BY CASE r.verdict{} END DESC, r.entity_id, r.sequence LIMIT 1",
            tool.id,
            String::from_iter(ranks)
        )
    }

    fn declared(&self, tool: &Tool, declared: &QueryField) -> Field {
        let (id, label) = (format!("{}.{}", tool.id, declared.id), &declared.label);
        let term = format!("{}.{}", tool.id, declared.evidence_key());
        let terms = self.terms(&term);
        let mut field = match declared.kind {
            QueryFieldKind::Text => self.texts(&id, label, &term).quotation(),
            QueryFieldKind::Choice => {
                Field::choice(&id, label, "t.value_fold", [""; 0]).offering(declared.choices.clone()).among(terms)
            }
            // The greatest, so that it can sort.
            QueryFieldKind::Number => {
                Field::number(&id, label, format!("SELECT MAX(t.number) FROM {terms}")).nullable()
            }
            QueryFieldKind::Boolean => {
                Field::boolean(&id, label, format!("EXISTS (SELECT 1 FROM {terms} AND t.number <> 0)"))
            }
        };
        field.unit.clone_from(&declared.unit);
        field
    }
}
