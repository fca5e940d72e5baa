//! Cleans documents, and holds back those that need a password.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use postern_mail::{
    File, Message,
    rewrite::{self, Replacement},
};
use postern_registry::Alters;
use postern_store::{Id, Json, blobs, sql};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Altering,
    notices::{self, Notice},
};
use crate::{
    error::Result,
    scan::{ScanResult, Verdict, record, single::Asking},
};

type Replacements = BTreeMap<usize, Replacement>;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CleanedFile {
    pub name: String,
    /// A sentence for each kind of thing that went.
    pub removed: Vec<String>,
    /// Whether it could not be cleaned, and so went as a whole.
    pub is_withheld: bool,
}

fn name_of(file: &File) -> String {
    if file.name.is_empty() { "attachment".into() } else { file.name.clone() }
}

fn note_in_place_of(file: &File, notice: Notice) -> Replacement {
    Replacement::Note { name: format!("{}.txt", name_of(file)), text: notices::as_text(&[notice]) }
}

impl Altering<'_> {
    /// An attached message goes as a whole if a file in it is locked.
    pub(super) async fn withhold_locked(&mut self, message: &Message, replacements: &mut Replacements) -> Result<()> {
        let mut locked = record::current(&self.db, self.id.email).await?;
        locked.retain(|stored| stored.result.needs_password());
        let text = "SELECT f.id, f.position FROM entities e JOIN files f ON f.tenant_id = e.tenant_id AND f.id = e.id
                    WHERE e.tenant_id = $tenant AND e.parent_id = $1";
        let mut files: Vec<(Id, i64)> = self.db.all(sql!(text, self.id.email)).await?;
        files.retain(|(id, _)| locked.iter().any(|stored| stored.entity_id == *id));
        for (index, part) in message.parts.iter().enumerate() {
            if files.iter().any(|(_, position)| part.files.contains(&(*position as usize))) {
                let file = &message.attachments[part.files.start];
                let notice = Notice::locked(&self.tenant.config.brand, &[name_of(file)], self.page_url());
                replacements.insert(index, note_in_place_of(file, notice));
                self.done.locked_files.0.push(name_of(file));
            }
        }
        Ok(())
    }

    /// Goes into attached messages too, unless they are signed.
    pub(super) fn clean<'s>(
        &'s mut self,
        message: &'s Message,
        replacements: &'s mut Replacements,
    ) -> BoxFuture<'s, Result<()>> {
        Box::pin(async move {
            let Some(tool) = self.tool(Alters::Attachments) else {
                self.done.alteration_note = Some("Its attachments were not cleaned: no enabled app does that.".into());
                return Ok(());
            };
            for (index, part) in message.parts.iter().enumerate() {
                if part.files.is_empty() || replacements.contains_key(&index) {
                    continue;
                }
                let file = &message.attachments[part.files.start];
                let replacement = match file.is_message {
                    true => self.clean_message(file).await?.map(Replacement::File),
                    false => self.clean_file(tool, file).await?,
                };
                replacements.extend(replacement.map(|replacement| (index, replacement)));
            }
            Ok(())
        })
    }

    async fn clean_message(&mut self, file: &File) -> Result<Option<Bytes>> {
        let (subject, mut replacements) = (super::parse(self.node, file.bytes.clone()).await?, Replacements::new());
        let Some(inner) = subject.message().filter(|inner| super::obstacle(inner).is_none()) else { return Ok(None) };
        self.clean(inner, &mut replacements).await?;
        Ok((!replacements.is_empty()).then(|| rewrite::apply(inner, &replacements)))
    }

    async fn clean_file(&mut self, tool: Asking<'_>, file: &File) -> Result<Option<Replacement>> {
        let text = "SELECT blob_sha256, removed FROM cleaned_files WHERE tenant_id = $tenant AND email_id = $1 AND sha256 = $2";
        let known: Option<(Option<String>, Json<Vec<String>>)> =
            self.db.optional(sql!(text, self.id.email, file.hashes.sha256)).await?;
        let (bytes, removed) = match known {
            Some((None, _)) => return Ok(None),
            Some((Some(blob), Json(removed))) => (Some(blobs::read(&self.db, &blob).await?), removed),
            None => {
                let said = tool.about_file(file).await;
                // What is encrypted is a matter for the password step, or for the policy on mail that is not scanned.
                let Some(result) = said.result.filter(|result| !result.is_encrypted()) else { return Ok(None) };
                if result.verdict == Verdict::NotScanned {
                    return Ok(Some(self.withhold_unclean(file)));
                }
                let removed: Vec<_> = result.findings.iter().map(|finding| finding.summary.clone()).collect();
                self.keep(file, said.replacement.clone(), &removed).await?;
                self.results.push((
                    format!("{} {}", result.tool, file.hashes.sha256),
                    ScanResult { part: name_of(file), ..result },
                ));
                (said.replacement, removed)
            }
        };
        self.done.cleaned_files.0.extend(bytes.is_some().then(|| CleanedFile {
            name: name_of(file),
            removed,
            is_withheld: false,
        }));
        Ok(bytes.map(Replacement::File))
    }

    /// A document that is made to break the cleaner must not get through because it does.
    fn withhold_unclean(&mut self, file: &File) -> Replacement {
        let withheld = CleanedFile { name: name_of(file), removed: Vec::new(), is_withheld: true };
        let notice = Notice::cleaned(&self.tenant.config.brand, std::slice::from_ref(&withheld), self.page_url());
        self.done.cleaned_files.0.push(withheld);
        note_in_place_of(file, notice)
    }

    async fn keep(&mut self, file: &File, cleaned: Option<Bytes>, removed: &[String]) -> Result<()> {
        let staged = match cleaned {
            Some(bytes) => Some(blobs::stage(&self.db, bytes).await?),
            None => None,
        };
        let mut tx = self.db.begin().await?;
        if let Some(blob) = &staged {
            blobs::insert(&mut tx, blob).await?;
        }
        let text = "INSERT INTO cleaned_files (tenant_id, email_id, sha256, blob_sha256, removed) VALUES ($tenant, $1, $2, $3, $4)
                    ON CONFLICT DO NOTHING";
        tx.execute(sql!(text, self.id.email, file.hashes.sha256, staged.map(|blob| blob.sha256), Json(removed)))
            .await?;
        Ok(tx.commit().await?)
    }
}
