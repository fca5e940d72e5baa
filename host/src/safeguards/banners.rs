//! Which one warning an incoming message gets.

use std::collections::BTreeSet;

use postern_mail::Message;
use postern_plugin_sdk::Check;
use postern_registry::Banner;
use postern_store::{Id, TenantDb, sql, words};

use crate::{
    entities::email::Direction,
    error::Result,
    scan::{Facts, record},
    sender::history::{self, domain_of},
    tenants::TenantContext,
};

/// Until the tenant has had this much mail, every sender is new.
const ENOUGH_HISTORY: u32 = 20;

words! {
    /// The most important first.
    pub enum BannerKind {
        LookalikeName = "lookalike_name",
        FailedAuthentication = "failed_authentication",
        PaymentRequest = "payment_request",
        ReplyToElsewhere = "reply_to_elsewhere",
        FirstTimeSender = "first_time_sender",
    }
}

impl BannerKind {
    /// For a brand that has no words of its own.
    pub fn usual_text(self) -> &'static str {
        match self {
            Self::LookalikeName => {
                "The sender's name or address imitates someone you may know. Check who it really is."
            }
            Self::FailedAuthentication => "This message may not come from the address that it shows.",
            Self::PaymentRequest => {
                "This message asks for money or a change of payment details. Confirm it by phone first."
            }
            Self::ReplyToElsewhere => "A reply would go to another organisation than the sender's.",
            Self::FirstTimeSender => "This sender has not written to your organisation before.",
        }
    }
}

pub(super) async fn choose(
    db: &TenantDb,
    tenant: &TenantContext,
    email: Id,
    message: &Message,
    wanted: &BTreeSet<BannerKind>,
) -> Result<Option<BannerKind>> {
    let direction = sql!("SELECT direction FROM emails WHERE tenant_id = $tenant AND id = $1", email);
    if wanted.is_empty() || db.scalar::<Direction>(direction).await? != Direction::Incoming {
        return Ok(None);
    }
    let sender = message.from.as_ref().map_or("", |from| &from.address);
    let checks = Facts::read(db, email).await?.authentication.unwrap_or_default();
    let (results, history) = (record::current(db, email).await?, history::of(db, sender, email).await?);
    let is_called_for = |banner| {
        results.iter().map(|stored| &stored.result).filter(|result| result.verdict == result.engine_verdict).any(
            |result| {
                let codes = tenant.tool(&result.tool).ok().and_then(|tool| tool.banners.get(&banner));
                result.findings.iter().any(|finding| codes.is_some_and(|codes| codes.contains(&finding.code)))
            },
        )
    };
    let owner = |address: &str| psl::domain_str(domain_of(address)).map(str::to_owned);
    Ok(wanted.iter().copied().find(|kind| match kind {
        BannerKind::LookalikeName => is_called_for(Banner::LookalikeName),
        BannerKind::FailedAuthentication => {
            checks.dmarc == Check::Fail || checks.spf == Check::Fail && !checks.is_authenticated
        }
        BannerKind::PaymentRequest => is_called_for(Banner::PaymentRequest),
        BannerKind::ReplyToElsewhere => {
            message.reply_to.iter().any(|to| owner(&to.address) != owner(sender) && !tenant.is_internal(&to.address))
        }
        BannerKind::FirstTimeSender => history.from_address == 0 && history.total >= ENOUGH_HISTORY,
    }))
}
