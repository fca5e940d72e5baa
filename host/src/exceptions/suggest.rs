//! Drafts filled in from one entity, so that its profile can make an exception in one click.

use postern_registry::{EntityType as Scans, ExceptionList, Tool, ValueKind};
use postern_store::{Id, TenantDb};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Draft, Payload, Rule, Source, value};
use crate::{
    entities::{self, EntityType, email, file},
    error::Result,
    scan::Facts,
    sender::history::domain_of,
    tenants::{Flags, TenantContext},
};

const MAX_OF_A_TYPE: usize = 20;
/// Stands in for a hash that the tenant's flags hide. Saved together with the file's id, it becomes that hash.
const HIDDEN_HASH: &str = "(this file's hash)";

#[derive(Serialize, ToSchema)]
pub struct Suggestion {
    pub tool: String,
    pub tool_label: String,
    /// The type's label.
    pub label: String,
    /// The value as it would be stored.
    pub value: String,
    pub draft: Draft,
    /// Set when that exception exists already.
    pub exception_id: Option<Id>,
}

/// What an entity offers as values.
#[derive(Default)]
pub struct Values {
    pub is_file: bool,
    pub md5: Option<String>,
    pub sha256: Option<String>,
    file_type: Option<String>,
    pub macro_hashes: Vec<String>,
    pub urls: Vec<String>,
    /// Every field filled in, from the email or from the one that carried the file.
    pub rule: Rule,
}

impl Values {
    pub async fn read(db: &TenantDb, id: Id) -> Result<Self> {
        let (entity, facts) = (entities::find(db, id).await?, Facts::read(db, id).await?);
        let urls =
            if facts.urls.is_empty() { facts.links.into_iter().map(|link| link.url).collect() } else { facts.urls };
        let mut values = Self {
            is_file: entity.entity_type == EntityType::File,
            macro_hashes: facts.macro_hashes,
            urls,
            ..Self::default()
        };
        if values.is_file {
            let file = file::profile(db, &Flags::default(), id).await?;
            (values.md5, values.sha256, values.file_type) = (file.md5, file.sha256, file.extension);
        }
        if let Some(email_id) = if entity.entity_type == EntityType::Email { Some(id) } else { entity.parent_id } {
            let email = email::profile(db, email_id).await?;
            let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
            values.rule = Rule {
                sender: given(&email.from_address),
                domain: given(domain_of(&email.from_address)),
                ip: Facts::read(db, email_id).await?.authentication.and_then(|found| found.client_ip),
                recipient: email.addressing.to.first().and_then(|to| given(&to.address)),
                subject: given(&email.subject),
                link: values.urls.first().and_then(|url| value::host_of(url)),
                allow_unauthenticated: false,
            };
        }
        Ok(values)
    }

    fn of_kind(&self, kind: ValueKind, (_, takes_sha256): (bool, bool)) -> Vec<String> {
        let mut values: Vec<String> = match kind {
            ValueKind::Hash => if takes_sha256 { &self.sha256 } else { &self.md5 }.iter().cloned().collect(),
            ValueKind::MacroHash => self.macro_hashes.clone(),
            ValueKind::FileType => self.file_type.iter().cloned().collect(),
            ValueKind::Url => self.urls.clone(),
            ValueKind::Domain => self.urls.iter().filter_map(|url| value::host_of(url)).collect(),
            ValueKind::Sender | ValueKind::Rule => self.rule.sender.iter().cloned().collect(),
            ValueKind::Recipient => self.rule.recipient.iter().cloned().collect(),
            ValueKind::Text | ValueKind::OnlyFileType => Vec::new(),
            ValueKind::Network | ValueKind::Country | ValueKind::User => Vec::new(),
        };
        values.sort();
        values.dedup();
        values.truncate(MAX_OF_A_TYPE);
        values
    }

    /// The same as [`Self::suggestions`], for a person to see.
    pub fn shown_suggestions(&self, tenant: &TenantContext, tool: &Tool) -> Vec<Suggestion> {
        let flags = &tenant.config.flags;
        let hidden =
            [self.md5.as_ref().filter(|_| !flags.md5_storage), self.sha256.as_ref().filter(|_| !flags.sha256_display)];
        let mut suggestions = self.suggestions(tenant, tool);
        for suggestion in suggestions.iter_mut().filter(|one| hidden.contains(&Some(&one.value))) {
            (suggestion.value, suggestion.draft.exception_str) = (HIDDEN_HASH.into(), HIDDEN_HASH.into());
        }
        suggestions
    }

    pub fn fill_hidden_hash(&self, tenant: &TenantContext, tool: &Tool, draft: &mut Draft) {
        if draft.exception_str == HIDDEN_HASH {
            let hashes = value::accepted_hashes(&tenant.config.flags, tool);
            draft.exception_str = self.of_kind(ValueKind::Hash, hashes).pop().unwrap_or_default();
        }
    }

    pub fn suggestions(&self, tenant: &TenantContext, tool: &Tool) -> Vec<Suggestion> {
        let entity_type = if self.is_file { Scans::File } else { Scans::Email };
        let kinds = super::types(tool, &tenant.config.flags)
            .into_iter()
            .filter(|kind| kind.entity_types.is_empty() || kind.entity_types.contains(&entity_type));
        let mut suggestions = Vec::new();
        for kind in kinds.filter(|_| tool.entity_types.contains(&entity_type)) {
            for typed in self.of_kind(kind.value_kind, value::accepted_hashes(&tenant.config.flags, tool)) {
                let drafts = kind.lists.iter().map(|&list| draft(&kind.id, kind.value_kind, list, &typed));
                for (draft, (checked, _)) in drafts.filter_map(|draft| {
                    Some((draft.clone(), super::check(tenant, &tool.id, &draft, Source::Scanned).ok()?))
                }) {
                    let mut stored = tenant.exceptions.get(&tool.id).into_iter().flatten().filter(|one| !one.is_shared);
                    let existing = stored.find(|stored| {
                        (&stored.exception_type, &stored.list, &stored.value)
                            == (&checked.exception_type, &checked.list, &checked.value)
                    });
                    let (tool, tool_label, label) = (tool.id.clone(), tool.label.clone(), kind.label.clone());
                    suggestions.push(Suggestion {
                        tool,
                        tool_label,
                        label,
                        value: checked.value,
                        draft,
                        exception_id: existing.map(|stored| stored.id),
                    });
                }
            }
        }
        suggestions
    }
}

fn draft(exception_type: &str, kind: ValueKind, list: ExceptionList, value: &str) -> Draft {
    let rule = (kind == ValueKind::Rule).then(|| Rule { sender: Some(value.to_owned()), ..Rule::default() });
    let plain = Draft::new(exception_type, list, if rule.is_some() { "" } else { value });
    Draft { exception_payload: Payload { rule, ..Payload::default() }, ..plain }
}
