//! Correcting verdicts, and finding the mail that is like one message.

use axum::http::StatusCode;
use postern_store::{Id, words};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    caller::Caller,
    exceptions::ToolPath,
    extract::{Json, Path, Query},
    profiles::{ANY_APP, checked},
};
use crate::{
    access::roles::Permission,
    entities::{
        EntityType,
        similar::{self, SimilarEmails, SimilarityMode},
    },
    error::{Error, Result},
    scan::{
        Verdict,
        correction::{self, Confidence},
    },
};

const MAX_EMAILS: usize = 1000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(classify)).routes(routes!(similar_emails))
}

words! {
    /// Microsoft's categories, and our own verdicts.
    enum Classification {
        Clean = "clean",
        Bulk = "bulk",
        Spm = "spm",
        Hspm = "hspm",
        Phsh = "phsh",
        Hphsh = "hphsh",
        Malw = "malw",
        Graymail = "graymail",
        Spam = "spam",
        Suspicious = "suspicious",
        Phishing = "phishing",
        Malware = "malware",
    }
}

impl Classification {
    fn verdict(self) -> Verdict {
        match self {
            Self::Clean => Verdict::Clean,
            Self::Bulk | Self::Graymail => Verdict::Graymail,
            Self::Spm | Self::Hspm | Self::Spam => Verdict::Spam,
            Self::Suspicious => Verdict::Suspicious,
            Self::Phsh | Self::Hphsh | Self::Phishing => Verdict::Phishing,
            Self::Malw | Self::Malware => Verdict::Malware,
        }
    }
}

#[derive(Deserialize, ToSchema)]
struct ClassificationRequest {
    classification: Classification,
    confident: Option<Confidence>,
    /// True makes it phishing at least.
    #[serde(default)]
    phishing: bool,
    /// The emails' ids.
    entities: Vec<Id>,
}

/// Correct the verdict of emails. It outlasts rescans, and engines that learn learn from it
#[utoipa::path(post, path = "/{tool}/emails_classification", params(ToolPath), request_body = ClassificationRequest, responses((status = NO_CONTENT)))]
async fn classify(
    caller: Caller,

    _tool: Path<ToolPath>,
    Json(request): Json<ClassificationRequest>,
) -> Result<StatusCode> {
    let db = caller.permit(Permission::Classify)?;
    if request.entities.len() > MAX_EMAILS {
        return Err(Error::too_large(format!("At most {MAX_EMAILS} emails can be corrected at once.")));
    }
    let verdict =
        request.classification.verdict().max(if request.phishing { Verdict::Phishing } else { Verdict::Clean });
    correction::correct(db, &caller.actor, &request.entities, verdict, request.confident.unwrap_or_default()).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
struct Similarity {
    /// By sender when left out.
    #[param(inline)]
    mode: Option<SimilarityMode>,
}

/// How many emails share this one's sender, subject or content, with the newest of them
#[utoipa::path(
    get, path = "/similar_email_count/{app}/{id}",
    params(("app" = String, Path, description = "The email's source, or `common` or `email` for any"), ("id" = Id, Path), Similarity),
    responses((status = OK, body = SimilarEmails))
)]
async fn similar_emails(
    caller: Caller,
    Path((app, id)): Path<(String, Id)>,
    Query(by): Query<Similarity>,
) -> Result<Json<SimilarEmails>> {
    let db = caller.permit(Permission::ReadEntities)?;
    let app = if app == EntityType::Email.as_str() { ANY_APP } else { &app };
    similar::find(db, checked(db, app, EntityType::Email, id).await?, by.mode.unwrap_or(SimilarityMode::Sender))
        .await
        .map(Json)
}
