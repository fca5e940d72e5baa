//! What a service's people do: sign in, touch files, forward mail and let applications in.

mod fields;
pub mod file_events;

use postern_plugin_sdk::{Change, FileEvent, Forwarding, OAuthGrant, Party, SignIn};
use postern_store::{Id, Json, Statement, TenantTx, Time, fold, sql};

use crate::{address, error::Result, geoip::Position, logins, tenants::TenantContext};

/// Within what PostgreSQL can index.
const MAX_TEXT_BYTES: usize = 700;

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

fn given(text: Option<&String>) -> Option<&str> {
    text.map(|text| cut(text.trim())).filter(|text| !text.is_empty())
}

/// In one spelling, so that it can be compared.
pub fn ip_address(text: Option<&String>) -> Option<String> {
    let text = text?.trim();
    let address = text.parse().or_else(|_| text.parse::<std::net::SocketAddr>().map(|socket| socket.ip()));
    address.ok().map(|address: std::net::IpAddr| address.to_canonical().to_string())
}

struct Source<'a> {
    tenant: &'a TenantContext,
    app_id: &'a str,
    /// Whether a login replaces an earlier one with its id.
    replaces: bool,
    /// The one that this transaction's logins and forwardings make.
    revision: i64,
}

/// Stores the changes that are activity. Reporting one twice adds nothing.
pub async fn store(tx: &mut TenantTx, tenant: &TenantContext, app_id: &str, changes: &[Change]) -> Result<()> {
    write(tx, Source { tenant, app_id, replaces: true, revision: 0 }, changes).await.map(drop)
}

/// Leaves what is there already as it is, since an export may be less exact. Gives how many were new.
pub async fn add(tx: &mut TenantTx, tenant: &TenantContext, app_id: &str, changes: &[Change]) -> Result<u64> {
    write(tx, Source { tenant, app_id, replaces: false, revision: 0 }, changes).await
}

/// Gives how many logins and forwardings were added or changed.
async fn write(tx: &mut TenantTx, mut source: Source<'_>, changes: &[Change]) -> Result<u64> {
    if changes.iter().any(is_judged) {
        source.revision = logins::take_turn(tx).await? + 1;
    }
    // A connector that reads its log again must not bring back what retention has deleted.
    let is_synced = source.replaces && changes.iter().any(|change| time_of(change).is_some());
    let cutoff = if is_synced { crate::retention::metadata_cutoff(tx).await? } else { None };
    let mut changed = 0;
    for change in changes {
        if time_of(change).zip(cutoff).is_some_and(|(time, cutoff)| time < cutoff.0) {
            continue;
        }
        let statement = match change {
            Change::SignIn(login) => source.login(login),
            Change::FileEvent(event) => source.file_event(event),
            Change::Forwarding(forwarding) => source.forwarding(forwarding),
            Change::Grant(grant) => source.grant(grant),
            _ => continue,
        };
        changed += tx.execute(statement).await? * u64::from(is_judged(change));
    }
    if changed > 0 {
        logins::mark_changed(tx).await?;
    }
    Ok(changed)
}

fn time_of(change: &Change) -> Option<i64> {
    match change {
        Change::SignIn(login) => Some(login.at),
        Change::FileEvent(event) => Some(event.at),
        Change::Forwarding(forwarding) => Some(forwarding.at),
        _ => None,
    }
}

fn is_judged(change: &Change) -> bool {
    matches!(change, Change::SignIn(_) | Change::Forwarding(_))
}

pub async fn revoke_grant(tx: &mut TenantTx, app_id: &str, provider_id: &str) -> Result<()> {
    let text =
        "UPDATE oauth_grants SET is_revoked = TRUE WHERE tenant_id = $tenant AND app_id = $1 AND provider_id = $2";
    tx.execute(sql!(text, app_id, provider_id)).await?;
    Ok(())
}

fn id_at(time: i64) -> Id {
    Id::within_second_of(Time(time).min(Time::now()))
}

impl Source<'_> {
    /// Their primary address, or else whatever names them.
    fn user_key(&self, user: &Party) -> String {
        let named = [&user.email, &user.name, &user.id].into_iter().find(|text| !text.is_empty());
        let key = address::canonical(&fold(cut(named.map_or("", |text| text.trim()))));
        self.tenant.directory.primary_address(&key).map_or(key.clone(), Into::into)
    }

    fn login(&self, login: &SignIn) -> Statement {
        let position = Position::new(login.latitude, login.longitude);
        let (city, region) = (given(login.city.as_ref()), given(login.region.as_ref()));
        sql!(
            "INSERT INTO logins (tenant_id, id, app_id, provider_id, at, user_key, user_name, is_success, failure_reason, ip_address,
                                 city, city_fold, region, region_fold, country, latitude, longitude, application, user_agent, count,
                                 coordinates, unjudged_since, stored_at)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $23)
             ON CONFLICT (tenant_id, app_id, provider_id) DO UPDATE
             SET at = $4, first_at = COALESCE(logins.first_at, logins.at), is_success = $7, failure_reason = $8, count = $19, unjudged_since = $21
             WHERE $22 AND (logins.at <> $4 OR logins.is_success <> $7 OR logins.count <> $19)",
            id_at(login.at),
            self.app_id,
            cut(&login.provider_id),
            login.at,
            self.user_key(&login.user),
            cut(&login.user.name),
            login.is_success,
            given(login.failure_reason.as_ref()),
            ip_address(login.ip_address.as_ref()),
            city,
            city.map(fold),
            region,
            region.map(fold),
            given(login.country.as_ref()).map(str::to_uppercase),
            position.map(|position| position.north),
            position.map(|position| position.east),
            given(login.application.as_ref()),
            given(login.user_agent.as_ref()),
            i64::from(login.count.unwrap_or(1).max(1)),
            position.map(|position| position.to_string()).unwrap_or_default(),
            self.revision,
            self.replaces,
            Time::now()
        )
    }

    fn file_event(&self, event: &FileEvent) -> Statement {
        sql!(
            "INSERT INTO file_events (tenant_id, id, app_id, provider_id, file, at, user_key, party, event_type, description, ip_address,
                                      stored_at)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (tenant_id, app_id, provider_id, file) DO NOTHING",
            id_at(event.at),
            self.app_id,
            cut(&event.provider_id),
            cut(&event.file),
            event.at,
            self.user_key(&event.user),
            Json(&event.user),
            cut(&event.event_type),
            cut(&event.description),
            ip_address(event.ip_address.as_ref()),
            Time::now()
        )
    }

    fn forwarding(&self, forwarding: &Forwarding) -> Statement {
        sql!(
            "INSERT INTO forwardings (tenant_id, id, app_id, provider_id, at, user_key, destination, ip_address, unjudged_since, stored_at)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (tenant_id, app_id, provider_id) DO NOTHING",
            id_at(forwarding.at),
            self.app_id,
            cut(&forwarding.provider_id),
            forwarding.at,
            self.user_key(&forwarding.user),
            fold(cut(&forwarding.to)),
            ip_address(forwarding.ip_address.as_ref()),
            self.revision,
            Time::now()
        )
    }

    fn grant(&self, grant: &OAuthGrant) -> Statement {
        let granted_at = grant.granted_at.unwrap_or(Time::now().0);
        sql!(
            "INSERT INTO oauth_grants (tenant_id, id, app_id, provider_id, client_id, app_name, app_name_fold, publisher, user_key,
                                       scopes, granted_at, last_seen_at, is_revoked)
             VALUES ($tenant, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, FALSE)
             ON CONFLICT (tenant_id, app_id, provider_id) DO UPDATE
             SET app_name = $5, app_name_fold = $6, publisher = $7, user_key = $8, scopes = $9, last_seen_at = $11, is_revoked = FALSE",
            id_at(granted_at),
            self.app_id,
            grant.provider_id,
            cut(&grant.client_id),
            cut(&grant.app_name),
            fold(cut(&grant.app_name)),
            given(grant.publisher.as_ref()),
            grant.user.as_ref().map(|user| self.user_key(user)),
            grant.scopes.iter().take(200).map(|scope| cut(scope)).collect::<Vec<_>>().join(" "),
            granted_at,
            Time::now()
        )
    }
}
