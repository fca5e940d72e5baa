//! Original bytes, for those who may have them. Every download is audited.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use postern_plugin_sdk::host::http::encode;
use postern_store::sql;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes, State,
    caller::Caller,
    entities::EntityPath,
    extract::{Json, Path, Query},
    profiles::{ANY_APP, checked},
};
use crate::{
    access::{letters, roles::Permission},
    entities,
    error::{Error, Result},
    scan::{Subject, Verdict},
};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(download))
}

#[derive(Deserialize, IntoParams)]
struct DownloadOptions {
    /// Only check that it can be downloaded, and answer in JSON.
    test_only: Option<bool>,
    /// Needed for anything that is not known to be harmless.
    confirm: Option<bool>,
    /// In place of the X-Postern-Tenant header.
    #[expect(dead_code, reason = "the caller's extractor reads it")]
    tenant: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct DownloadCheck {
    success: bool,
    needs_confirmation: bool,
    verdict: Verdict,
    /// The name that it is saved under.
    name: String,
}

/// Download an email or a file. What may be harmful needs `confirm`, and gets a name that nothing opens
#[utoipa::path(
    get, path = "/sec_match_file/{type}/{id}", params(EntityPath, DownloadOptions),
    responses((status = OK, content((DownloadCheck = "application/json"), (String = "application/octet-stream"))))
)]
async fn download(
    caller: Caller,
    node: State,
    Path(at): Path<EntityPath>,
    Query(options): Query<DownloadOptions>,
) -> Result<Response> {
    let db = caller.permit(Permission::Download)?;
    let entity = entities::find(db, checked(db, ANY_APP, at.entity_type, at.id).await?).await?;
    let subject = entities::read_subject(db, entity.parent_id.unwrap_or(entity.id), node.limits).await?;
    let files = match &subject {
        Subject::File(file) => std::slice::from_ref(file),
        Subject::Email(message) => message.attachments.as_slice(),
    };
    letters::void_attached_links(&db.deployment(), files, node.limits).await?;
    let (name, bytes) = match subject {
        Subject::File(file) => (file.name, file.bytes),
        Subject::Email(message) if entity.parent_id.is_none() => {
            letters::void_links(&db.deployment(), &message).await?;
            (format!("{}.eml", entity.id), message.raw)
        }
        Subject::Email(message) => {
            let (name, sha256): (String, String) =
                db.one(sql!("SELECT name, sha256 FROM files WHERE tenant_id = $tenant AND id = $1", entity.id)).await?;
            (
                name,
                message
                    .attachments
                    .into_iter()
                    .find(|file| file.hashes.sha256 == sha256)
                    .ok_or_else(|| Error::not_found("file"))?
                    .bytes,
            )
        }
    };
    let needs_confirmation = !matches!(entity.verdict, Verdict::Clean | Verdict::Graymail | Verdict::Spam);
    let name = format!(
        "{}{}",
        if name.is_empty() { entity.id.to_string() } else { name },
        if needs_confirmation { ".unsafe" } else { "" }
    );
    if options.test_only == Some(true) {
        return Ok(
            Json(DownloadCheck { success: true, needs_confirmation, verdict: entity.verdict, name }).into_response()
        );
    }
    if needs_confirmation && options.confirm != Some(true) {
        return Err(Error::conflict(
            "confirmation_needed",
            format!("Its verdict is {}. Add confirm=true to download it anyway.", entity.verdict),
        ));
    }
    caller
        .actor
        .record_alone(db, "content.downloaded", &entity.id.to_string(), json!({ "verdict": entity.verdict }))
        .await?;
    Ok((
        [
            (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
            (header::CONTENT_DISPOSITION, attachment(&name)),
        ],
        bytes,
    )
        .into_response())
}

/// A `Content-Disposition` in which any name is only a name.
pub fn attachment(name: &str) -> String {
    let plain: Vec<char> =
        name.chars().map(|c| if c.is_alphanumeric() || " .-_()".contains(c) { c } else { '_' }).collect();
    format!("attachment; filename*=UTF-8''{}", encode(&String::from_iter(&plain[plain.len().saturating_sub(150)..])))
}
