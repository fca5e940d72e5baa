//! The fields that an admin fills in, and the credentials that the host makes of them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// One field of the app's form.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub kind: FieldKind,
    #[serde(default)]
    pub help: String,
    /// A field without a default must be filled in, unless it is optional.
    pub default: Option<Value>,
    #[serde(default)]
    pub optional: bool,
    /// For `choice`.
    #[serde(default)]
    pub choices: Vec<Choice>,
    /// Only an operator may change it from its default: for an address that could be abused.
    #[serde(default)]
    pub operator_only: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    #[default]
    Text,
    /// A whole number.
    Number,
    Flag,
    Choice,
    /// Lines of text.
    List,
    /// A host name or an IP address.
    Host,
    Port,
    /// An http or https URL, without a final slash.
    Url,
    /// PEM. The host trusts it, beside the system's authorities, for this app's TLS.
    Certificate,
    /// Only among a credential's fields. Stored encrypted, and never shown to anyone or given to the plugin.
    Secret,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// One way to authenticate; the admin picks one. In its templates, `{id}` is a field or a setting, `{access_token}`
/// is the OAuth token, and `{subject}` is the user whom the plugin asks to act for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credential {
    pub id: String,
    pub label: String,
    #[serde(default)]
    pub help: String,
    pub fields: Vec<Field>,
    /// How the host gets `{access_token}`. Without it, the fields themselves are the credential.
    pub oauth: Option<OAuth>,
    pub http: Option<HttpCredential>,
    pub sasl: Option<Sasl>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    pub grant: Grant,
    /// For `authorization_code`: where the admin's browser goes.
    pub authorize_url: Option<String>,
    pub token_url: String,
    /// Separated by spaces.
    #[serde(default)]
    pub scope: String,
    /// The further scopes for which a request may ask, each with a token of its own. Not for `authorization_code`.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// For `authorization_code`: further tokens in the answer, each as a request's `scope` and a JSON pointer.
    #[serde(default)]
    pub more_tokens: BTreeMap<String, String>,
    /// Further fields of the request for a token.
    #[serde(default)]
    pub params: BTreeMap<String, String>,
    /// What to tell the admin when a refusal holds the key. The longest key wins.
    #[serde(default)]
    pub errors: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Takes the fields `client_id` and `client_secret`; or `client_id`, `client_certificate` and `private_key`.
    ClientCredentials,
    /// Takes `client_id` and, if there is one, `client_secret`. Uses PKCE.
    AuthorizationCode,
    /// Takes `client_id`, as the issuer, and `private_key`, an RSA key in PEM; or `key_file`, JSON with `client_email`
    /// and `private_key`. Gives a token for each subject.
    JwtBearer,
    /// A GET with the credential's own `headers`, whose answer is the token as plain text.
    PlainText,
}

impl Grant {
    /// Any one of these sets.
    pub fn required_fields(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::ClientCredentials => {
                &[&["client_id", "client_secret"], &["client_id", "client_certificate", "private_key"]]
            }
            Self::AuthorizationCode => &[&["client_id"]],
            Self::JwtBearer => &[&["client_id", "private_key"], &["key_file"]],
            Self::PlainText => &[&[]],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpCredential {
    /// The only hosts that receive it, written like those of `[capabilities.http]`.
    pub hosts: Vec<String>,
    /// Such as `{ Authorization = "Bearer {access_token}" }`.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The headers to send instead, by a request's `scope`.
    #[serde(default)]
    pub headers_for: BTreeMap<String, BTreeMap<String, String>>,
    /// The user and password for Basic authentication.
    pub basic: Option<[String; 2]>,
}

/// The response that the host writes to a TCP connection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "mechanism", rename_all = "snake_case", deny_unknown_fields)]
pub enum Sasl {
    /// The subject, if there is one, is the identity to act as.
    Plain { user: String, password: String },
    /// The subject, if there is one, takes the user's place.
    Xoauth2 { user: String },
}

impl Credential {
    pub fn templates(&self) -> Vec<&str> {
        let mut templates = self.addresses();
        if let Some(oauth) = &self.oauth {
            templates.extend(
                [&oauth.scope].into_iter().chain(&oauth.scopes).chain(oauth.params.values()).map(String::as_str),
            );
        }
        if let Some(http) = &self.http {
            let headers = [&http.headers].into_iter().chain(http.headers_for.values()).flat_map(BTreeMap::values);
            templates.extend(headers.chain(http.basic.iter().flatten()).map(String::as_str));
        }
        match &self.sasl {
            Some(Sasl::Plain { user, password }) => templates.extend([user.as_str(), password]),
            Some(Sasl::Xoauth2 { user }) => templates.push(user),
            None => {}
        }
        templates
    }

    /// The templates that say where something is sent.
    pub fn addresses(&self) -> Vec<&str> {
        let oauth = self.oauth.iter().flat_map(|oauth| oauth.authorize_url.iter().chain([&oauth.token_url]));
        oauth.chain(self.http.iter().flat_map(|http| &http.hosts)).map(String::as_str).collect()
    }
}

/// Replaces each `{name}` in `template`. The error is the first name that `value_of` does not know.
pub fn fill(template: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, name, after)) =
        rest.split_once('{').and_then(|(before, open)| open.split_once('}').map(|(name, after)| (before, name, after)))
    {
        filled.push_str(before);
        filled.push_str(&value_of(name).ok_or(name)?);
        rest = after;
    }
    Ok(filled + rest)
}
