//! Checks what an admin typed against the manifest's fields.

use postern_registry::{Field, FieldKind, Manifest};
use postern_store::Id;
use serde::Deserialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::configured::{self, Configured};
use crate::{
    address,
    audit::{Actor, ActorKind},
    error::{Error, Result},
    outbound::tls,
};

const MAX_VALUE_BYTES: usize = 200_000;

#[derive(Default, Deserialize, ToSchema)]
pub struct ConnectionForm {
    /// The app's label when left out.
    pub label: Option<String>,
    /// The id of one of the app's `authentication_fields`. Its first when left out.
    pub credential: Option<String>,
    /// The settings and that credential's fields, by id. When editing, a secret that is left out or empty is kept,
    /// unless the address that receives it changes.
    #[serde(default)]
    #[schema(value_type = HashMap<String, Value>)]
    pub values: Map<String, Value>,
    /// For a connector: how far back to read. 30 when left out; 0 for only new items; 36500 for everything.
    pub backfill_days: Option<u32>,
}

impl ConnectionForm {
    pub(super) fn check(
        &self,
        manifest: &Manifest,
        tenant: Id,
        existing: Option<&Configured>,
        actor: &Actor,
    ) -> Result<Configured> {
        let credential_id = self
            .credential
            .clone()
            .or_else(|| existing?.credential_id.clone())
            .or_else(|| Some(manifest.credentials.first()?.id.clone()));
        if let Some(id) = credential_id.as_ref().filter(|id| manifest.credential(id).is_none()) {
            return Err(invalid(format!("{} has no credential {id:?}.", manifest.label)));
        }
        let fields: Vec<_> = configured::fields(manifest, credential_id.as_deref()).collect();
        if let Some(id) = self.values.keys().find(|id| fields.iter().all(|field| field.id != **id)) {
            return Err(invalid(format!("{} has no field {id:?}.", manifest.label)));
        }
        let given = |field: &Field| {
            self.values
                .get(&field.id)
                .filter(|value| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()))
        };

        let mut settings = Map::new();
        for field in fields.iter().filter(|field| field.kind != FieldKind::Secret) {
            let value = given(field).map(|value| {
                read(field, value).map_err(|expected| invalid(format!("{} must be {expected}.", field.label)))
            });
            let value = value.transpose()?.or_else(|| field.default.clone());
            let before = existing.and_then(|old| old.settings.get(&field.id)).or(field.default.as_ref());
            if field.operator_only
                && value.as_ref() != before
                && !matches!(actor.kind, ActorKind::Operator | ActorKind::CommandLine)
            {
                return Err(Error::refused(
                    axum::http::StatusCode::FORBIDDEN,
                    "forbidden",
                    format!("Only an operator may set {}.", field.label),
                ));
            }
            if value.is_none() && !field.optional && field.kind != FieldKind::Flag {
                return Err(invalid(format!("{} is needed.", field.label)));
            }
            settings.extend(value.map(|value| (field.id.clone(), value)));
        }

        let mut new = Configured::new(manifest, tenant, settings, credential_id);
        new.id = existing.map_or(new.id, |old| old.id);
        // Otherwise a secret that cannot be read could still be sent to a server of the editor's choice.
        let keeps_secrets = existing.filter(|old| old.has_same_destinations(&new, manifest));
        for field in fields.iter().filter(|field| field.kind == FieldKind::Secret) {
            let typed = given(field).and_then(Value::as_str).map(|secret| secret.trim_matches(['\r', '\n']).to_owned());
            match typed.or_else(|| keeps_secrets?.secrets.get(&field.id).cloned()) {
                Some(secret) => drop(new.secrets.insert(field.id.clone(), secret)),
                None if field.optional => {}
                None if existing.is_some() => {
                    return Err(invalid(format!("Enter {} again, since where it is sent has changed.", field.label)));
                }
                None => return Err(invalid(format!("{} is needed.", field.label))),
            }
        }
        Ok(new)
    }
}

fn invalid(detail: String) -> Error {
    Error::invalid("invalid_setting", detail)
}

/// The value in its stored form, or what was expected instead.
fn read(field: &Field, given: &Value) -> std::result::Result<Value, String> {
    let text = given.as_str().map_or_else(|| given.to_string(), |text| text.trim().to_owned());
    if text.len() > MAX_VALUE_BYTES {
        return Err(format!("at most {MAX_VALUE_BYTES} bytes"));
    }
    let (value, expected): (Option<Value>, _) = match field.kind {
        FieldKind::Text | FieldKind::Secret if text.starts_with("-----BEGIN ") => {
            (Some(text.split_whitespace().collect::<Vec<_>>().join(" ").into()), "PEM")
        }
        FieldKind::Text | FieldKind::Secret => {
            ((!text.contains(char::is_control)).then(|| text.into()), "one line of text")
        }
        FieldKind::Number => (text.parse::<i64>().ok().map(Into::into), "a whole number"),
        FieldKind::Port => {
            (text.parse::<u16>().ok().filter(|&port| port > 0).map(Into::into), "a port from 1 to 65535")
        }
        FieldKind::Flag => (text.parse::<bool>().ok().map(Into::into), "true or false"),
        FieldKind::Choice => {
            (field.choices.iter().any(|choice| choice.value == text).then(|| text.into()), "one of its choices")
        }
        FieldKind::Host => (host(&text).map(Into::into), "a host name or an IP address, without a port"),
        FieldKind::Url => (web_url(&text).map(Into::into), "an http or https URL without a user name"),
        FieldKind::Certificate => (tls::parse_certificates(&text).is_ok().then(|| text.into()), "a certificate in PEM"),
        FieldKind::List => (lines(given), "lines of text"),
    };
    value.ok_or_else(|| expected.to_owned())
}

fn host(typed: &str) -> Option<String> {
    let literal = typed.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    literal.map(|address| address.to_string()).ok().or_else(|| address::domain(typed).ok())
}

fn web_url(typed: &str) -> Option<String> {
    let url = url::Url::parse(typed).ok().filter(|url| {
        matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none()
    })?;
    Some(url.as_str().trim_end_matches('/').to_owned())
}

fn lines(given: &Value) -> Option<Value> {
    let items = given.as_array().map_or_else(|| vec![given], |items| items.iter().collect());
    let texts: Vec<&str> = items.into_iter().map(Value::as_str).collect::<Option<_>>()?;
    Some(texts.into_iter().flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty()).collect())
}
