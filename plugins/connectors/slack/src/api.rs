//! The Web API, which refuses with status 200 and a code in the body.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
};

use postern_plugin_sdk::{Connection, Error, ErrorKind, Fields, HttpRequest, Result, Settings, Value, host::http};

use crate::people::Member;

pub type Arguments<'a> = [(&'a str, &'a str)];

/// Ends a list that never does.
const MAX_PAGES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Bot,
    Admin,
}

pub struct Api<'a> {
    pub settings: &'a Settings,
    pub site: &'a str,
    /// Those whom this call has looked up.
    pub members: RefCell<BTreeMap<String, Member>>,
    identity: OnceCell<Value>,
}

pub struct Answer {
    method: &'static str,
    token: Token,
    body: Value,
    /// The token's, if Slack has stated them.
    pub scopes: Option<Vec<String>>,
}

impl<'a> Api<'a> {
    pub fn new(Connection { settings, .. }: &'a Connection) -> Result<Self> {
        Ok(Self { settings, site: settings.text("site_url")?, members: RefCell::default(), identity: OnceCell::new() })
    }

    /// A refusal is an `Ok` here, for the caller to look at its code.
    pub fn ask(&self, token: Token, method: &'static str, arguments: &Arguments) -> Result<Answer> {
        // Slack's limits count for each method.
        let request = http::post(format!("{}/api/{method}", self.site)).form(arguments).paced(method, None);
        let request = if token == Token::Admin { request.scope("admin") } else { request };
        let answer = Answer::to(&request, token, method)?;
        if token == Token::Bot && answer.code() == "token_expired" {
            return Answer::to(&HttpRequest { renews_token: true, ..request }, token, method);
        }
        Ok(answer)
    }

    /// As the bot.
    pub fn call(&self, method: &'static str, arguments: &Arguments) -> Result<Value> {
        self.ask(Token::Bot, method, arguments)?.accepted()
    }

    /// Hands each page to `take` until that answers false. Gives whether the list's end was reached.
    pub fn each_page(
        &self,
        token: Token,
        method: &'static str,
        arguments: &Arguments,
        mut take: impl FnMut(&Value) -> bool,
    ) -> Result<Paged> {
        let mut cursor = String::new();
        for _ in 0..MAX_PAGES {
            let answer = self.ask(token, method, &[arguments, &[("cursor", &cursor)]].concat())?;
            if !answer.code().is_empty() {
                return Ok(Err(answer));
            }
            let wants_more = take(&answer.body);
            match next_cursor(&answer.body) {
                Some(next) if wants_more => cursor = next,
                next => return Ok(Ok(next.is_none())),
            }
        }
        Err(Error::failed(format!("{method} has more than {MAX_PAGES} pages")))
    }

    /// The bot's `user_id` and `team_id`.
    pub fn identity(&self) -> Result<&Value> {
        if let Some(known) = self.identity.get() {
            return Ok(known);
        }
        self.call("auth.test", &[]).map(|found| self.identity.get_or_init(|| found))
    }
}

/// Whether a list's end was reached, or else the refusal that cut it short.
pub type Paged = std::result::Result<bool, Answer>;

/// A short or empty page is not the end.
pub fn next_cursor(page: &Value) -> Option<String> {
    page.optional("response_metadata/next_cursor")
}

/// From Slack's seconds to milliseconds.
pub fn time(value: &Value, path: &str) -> Option<i64> {
    value.number(path).map(|seconds| (seconds as i64).saturating_mul(1000))
}

impl Answer {
    fn to(request: &HttpRequest, token: Token, method: &'static str) -> Result<Self> {
        let response = request.send()?;
        let scopes = response.header("x-oauth-scopes").map(|all| all.split(',').map(|one| one.trim().into()).collect());
        let body = match response.value() {
            body if body.has("ok") => body,
            _ if response.status == 404 => serde_json::json!({ "ok": false, "error": "unknown_method" }),
            _ => {
                return response
                    .success()
                    .and(Err(Error::unreachable(format!("the answer to {method} is not Slack's"))));
            }
        };
        Ok(Self { method, token, body, scopes })
    }

    /// Empty unless it is a refusal.
    pub fn code(&self) -> &str {
        if self.body.flag("ok") { "" } else { self.body.at("error").as_str().unwrap_or("unknown_error") }
    }

    /// Whether the plan, the scopes or the user's role rule the method out.
    pub fn is_not_offered(&self) -> bool {
        let codes = "paid_only paid_teams_only plan_upgrade_required missing_scope not_allowed_token_type not_authorized \
                     no_permission access_denied unknown_method";
        codes.split(' ').any(|code| code == self.code())
    }

    pub fn accepted(self) -> Result<Value> {
        if self.code().is_empty() { Ok(self.body) } else { Err(self.error()) }
    }

    pub fn error(&self) -> Error {
        let token = if self.token == Token::Bot { "the bot's token" } else { "the admin's token" };
        let lacks_scope = format!("{token} lacks the scope {}", self.body.text("needed"));
        let is_dead = format!("{token} no longer works; connect again");
        let (kind, cause) = match self.code() {
            "missing_scope" => (ErrorKind::NeedsPerson, lacks_scope.as_str()),
            "invalid_auth" | "not_authed" | "token_revoked" | "token_expired" | "account_inactive" => {
                (ErrorKind::NeedsPerson, is_dead.as_str())
            }
            "paid_only" | "paid_teams_only" | "plan_upgrade_required" => (ErrorKind::Failed, "it needs a paid plan"),
            "invalid_cursor" => (ErrorKind::Resync, "its cursor has expired"),
            "ratelimited" => (ErrorKind::RetryLater, "it was called too often"),
            "internal_error" | "fatal_error" | "service_unavailable" | "request_timeout" => {
                (ErrorKind::Unreachable, "Slack has a fault")
            }
            "cant_delete_message" | "cant_delete_file" | "delete_not_allowed" | "file_deleting_disabled" => {
                (ErrorKind::Failed, "the workspace's settings do not let the admin delete it")
            }
            "channel_not_found" | "not_in_channel" | "file_not_found" if self.token == Token::Admin => {
                (ErrorKind::Failed, "the admin who connected Slack is not in its channel")
            }
            "channel_not_found" | "not_in_channel" => (ErrorKind::Failed, "the bot is not in the channel"),
            "file_not_found" | "file_deleted" => (ErrorKind::Gone, "the file is gone"),
            _ => (ErrorKind::Failed, "the call was not accepted"),
        };
        Error::new(kind, format!("Slack answered {} to {}: {cause}", self.code(), self.method))
    }
}
