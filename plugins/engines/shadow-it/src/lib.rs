//! The Shadow IT engine: names the outside app behind an email or an OAuth grant.

mod grant;
mod lists;
mod mail;

use postern_plugin_sdk::{Engine, FindAppsInput, FoundApp, Result, Trace};

struct ShadowIt;

impl Engine for ShadowIt {
    fn find_apps(input: FindAppsInput) -> Result<Vec<FoundApp>> {
        Ok(Vec::from_iter(match &input.trace {
            Trace::Email(email) => mail::app(email, &input.tenant),
            Trace::OauthGrant(grant) => grant::app(grant),
        }))
    }
}

postern_plugin_sdk::export!(engine: ShadowIt);
