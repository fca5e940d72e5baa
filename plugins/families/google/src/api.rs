//! Calls to one of Google's APIs as one user, and what its refusals mean.

use postern_plugin_sdk::{
    Connection, Error, ErrorKind, Fields, HttpRequest, HttpResponse, Result, Value,
    host::{self, http},
    time,
};

const THROTTLED: [&str; 5] =
    ["rateLimitExceeded", "userRateLimitExceeded", "sharingRateLimitExceeded", "quotaExceeded", "dailyLimitExceeded"];
/// These concern the set-up or a whole account, and not the item that was asked for.
const MISCONFIGURED: [&str; 3] = ["insufficientPermissions", "accessNotConfigured", "domainPolicy"];
/// So do these messages, whose reasons are also given for single items.
const SHUT_OUT: [&str; 2] = ["Not Authorized", "Mail service not enabled"];

#[derive(Clone)]
pub struct Api {
    base: String,
    /// The address of the user to act as.
    pub user: String,
    scope: &'static str,
}

impl Api {
    pub fn new(base: String, user: &str, scope: &'static str) -> Self {
        Self { base, user: user.trim().to_lowercase(), scope }
    }

    /// The API at that setting's URL, as the admin.
    pub fn as_admin(connection: &Connection, setting: &str, path: &str, scope: &'static str) -> Result<Self> {
        let settings = &connection.settings;
        Ok(Self::new(format!("{}{path}", settings.text(setting)?), settings.text("admin")?, scope))
    }

    pub fn acting_as(&self, user: &str) -> Self {
        Self::new(self.base.clone(), user, self.scope)
    }

    /// Quotas are for each user, so one who is throttled holds up nobody else.
    pub fn request(&self, method: &str, path: &str) -> HttpRequest {
        let request = http::request(method, format!("{}{path}", self.base));
        request.subject(&self.user).scope(self.scope).paced(format!("{} as {}", self.base, self.user), None)
    }

    pub fn get(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        send(&self.request("GET", path).query(query))?.json()
    }

    /// The page for a token that a cursor has kept, which Google may no longer take.
    pub fn page(&self, path: &str, query: &[(&str, &str)], token: Option<&str>) -> Result<Value> {
        let answer = attempt(&self.request("GET", path).query(query).query(&[("pageToken", token.unwrap_or(""))]))?;
        if token.is_some() && matches!(answer.status, 400 | 404 | 410) && reason(&answer) != "failedPrecondition" {
            return Err(Error::resync("Google no longer takes the page token"));
        }
        accepted(answer)?.json()
    }

    /// What all pages have under `key`. A page can lack its list and still have a next one.
    pub fn list(&self, path: &str, query: &[(&str, &str)], key: &str) -> Result<Vec<Value>> {
        let (mut all, mut token) = (Vec::new(), String::new());
        loop {
            let page = self.get(path, &[query, &[("pageToken", token.as_str())]].concat())?;
            all.extend_from_slice(page.list(key));
            match page.optional("nextPageToken") {
                Some(next) if next == token => return Err(Error::failed("Google repeats a page")),
                Some(next) => token = next,
                None => return Ok(all),
            }
        }
    }
}

pub fn send(request: &HttpRequest) -> Result<HttpResponse> {
    accepted(attempt(request)?)
}

/// Gives any answer. A refused token's error says whose it was, and for what.
pub fn attempt(request: &HttpRequest) -> Result<HttpResponse> {
    request.send().map_err(|error| match (error.kind, &request.subject, &request.scope) {
        (ErrorKind::NeedsPerson, Some(user), Some(scope)) => {
            Error::needs_person(format!("{error} (acting as {user} with {scope})"))
        }
        _ => error,
    })
}

/// Google's word for why it refused.
pub fn reason(answer: &HttpResponse) -> String {
    answer.value().list("error/errors").first().map_or("", |first| first.text("reason")).into()
}

/// Turns a refusal into an error. Throttling comes as 403 too, so the status alone does not tell its kind.
pub fn accepted(answer: HttpResponse) -> Result<HttpResponse> {
    if (200..300).contains(&answer.status) {
        return Ok(answer);
    }
    let (reason, body) = (reason(&answer), answer.value());
    let words: String = body.text("error/message").chars().take(300).collect();
    let is_lasting = MISCONFIGURED.contains(&reason.as_str()) || SHUT_OUT.iter().any(|text| words.contains(text));
    let kind = match answer.status {
        _ if THROTTLED.contains(&reason.as_str()) => ErrorKind::RetryLater,
        404 => ErrorKind::Gone,
        408 | 500.. => ErrorKind::Unreachable,
        status if status == 401 || is_lasting => ErrorKind::NeedsPerson,
        _ => ErrorKind::Failed,
    };
    let error = Error::new(kind, format!("Google answered {} {reason}: {words}", answer.status));
    let retry_after_seconds = if kind == ErrorKind::RetryLater { stated_wait(&answer, &words) } else { None };
    Err(Error { retry_after_seconds, ..error })
}

/// Gmail names a time in its message.
fn stated_wait(answer: &HttpResponse, message: &str) -> Option<u64> {
    let from_message = || {
        let until = time::parse(message.split_once("Retry after ")?.1.split(' ').next()?)?;
        Some((until - host::now().ok()?).max(0) as u64 / 1000 + 1)
    };
    answer.header("retry-after").and_then(|seconds| seconds.parse().ok()).or_else(from_message)
}

/// Tells Google's lasting answers from troubles that pass, which stay errors.
pub trait Outcome<T> {
    /// `None` if it is not there, or not for this user to see.
    fn found(self) -> Result<Option<T>>;

    /// The inner error is any refusal that trying again would not change.
    fn settled(self) -> Result<Result<T>>;
}

impl<T> Outcome<T> for Result<T> {
    fn found(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.kind == ErrorKind::Gone => Ok(None),
            other => other.map(Some),
        }
    }

    fn settled(self) -> Result<Result<T>> {
        match self {
            Err(error) if !matches!(error.kind, ErrorKind::NeedsPerson | ErrorKind::Gone | ErrorKind::Failed) => {
                Err(error)
            }
            other => Ok(other),
        }
    }
}
