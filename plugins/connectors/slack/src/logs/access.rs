//! Successful sign-ins, which Slack keeps as running totals for each user, address and browser.

use postern_plugin_sdk::{
    Change, Fields, Page, Result, SignIn, SyncInput, Value, host,
    time::{HOUR, Window},
};

use crate::{
    api::{self, Api, Token},
    fingerprint, people,
};

/// Any row may have grown, so each pass reads them all.
pub fn next_page(api: &Api, input: &SyncInput) -> Result<Page> {
    let mut window = Window::after(input.read_cursor()?, input.backfill_since.unwrap_or(0), HOUR, host::now()?);
    let cursor = window.next.take().unwrap_or_default();
    let answer = api.ask(Token::Admin, "team.accessLogs", &[("limit", "500"), ("cursor", &cursor)])?;
    if answer.is_not_offered() {
        return Ok(Page::default());
    }
    let page = answer.accepted()?;
    window.next = api::next_cursor(&page);
    let recent = page.list("logins").iter().filter(|row| api::time(row, "date_last") >= Some(window.from));
    Page::new(recent.map(|row| sign_in(api, row)).collect::<Result<_>>()?, &window, window.next.is_some())
}

fn sign_in(api: &Api, row: &Value) -> Result<Change> {
    Ok(Change::SignIn(Box::new(SignIn {
        provider_id: format!("{}/{}/{:x}", row.text("user_id"), row.text("ip"), fingerprint(row.text("user_agent"))),
        at: api::time(row, "date_last").unwrap_or_default(),
        user: people::find(api, row.text("user_id"))?.party,
        is_success: true,
        ip_address: row.optional("ip"),
        region: row.optional("region"),
        country: row.optional("country"),
        application: Some("Slack".into()),
        user_agent: row.optional("user_agent"),
        count: row.number("count").map(|count| count.try_into().unwrap_or(u32::MAX)),
        ..SignIn::default()
    })))
}
