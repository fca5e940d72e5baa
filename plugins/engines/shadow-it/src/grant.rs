//! The app behind an OAuth grant, and which of its scopes are risky.

use postern_plugin_sdk::{FoundApp, OAuthGrant, RiskyScope};

use crate::lists::{self, SCOPES, Service};

pub fn app(grant: &OAuthGrant) -> Option<FoundApp> {
    let name = [&grant.app_name, &grant.client_id].into_iter().map(|text| text.trim()).find(|text| !text.is_empty())?;
    let unknown =
        || FoundApp { key: format!("oauth:{}", name.to_lowercase()), name: name.into(), ..FoundApp::default() };
    let app = Service::named(name).map_or_else(unknown, |service| service.app());
    Some(FoundApp { risky_scopes: grant.scopes.iter().filter_map(|scope| risk(scope)).collect(), ..app })
}

/// A scope may be a URL, of which the last part counts.
fn risk(scope: &str) -> Option<RiskyScope> {
    let name = scope.trim_end_matches('/').rsplit('/').next()?;
    let (reason, _) =
        lists::entries(SCOPES).find(|(_, line)| line.split(' ').any(|risky| risky.eq_ignore_ascii_case(name)))?;
    Some(RiskyScope { scope: scope.into(), reason: reason.into() })
}
