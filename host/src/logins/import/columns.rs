//! Reads any table of logins, by a mapping of its columns.

use std::collections::{BTreeMap, HashMap};

use postern_plugin_sdk::{Change, Imported, Party, SignIn};
use postern_store::{fold, words};

use super::{Found, Options, records::key};
use crate::{
    access::secrets,
    activity,
    error::{Error, Result},
    geoip,
    spreadsheet::Sheet,
};

words! {
    pub enum LoginColumn {
        Time = "time",
        /// Where the day and the time of day have a column each.
        Date = "date",
        User = "user",
        Result = "result",
        Reason = "reason",
        IpAddress = "ip_address",
        City = "city",
        Region = "region",
        Country = "country",
        Latitude = "latitude",
        Longitude = "longitude",
        Application = "application",
        UserAgent = "user_agent",
    }
}

/// To each column's heading.
pub type Mapping = BTreeMap<LoginColumn, String>;

const SUCCESSES: &str = "success successful succeeded ok allowed accepted successfullogin loginsuccess";
const FAILURES: &str = "failure fail failed denied rejected blocked error failedlogin loginfailure loginfailed";

impl LoginColumn {
    /// The headings that mean it without a mapping, the likeliest first.
    fn usual_headings(self) -> &'static str {
        match self {
            Self::Time => "time timeutc timestamp datetime logintime signintime eventtime when",
            Self::Date => "date dateutc day logindate",
            Self::User => "email emailaddress useremail userprincipalname upn username user account",
            Self::Result => "result outcome success successful issuccess failed status event",
            Self::Reason => "reason failurereason whyitfailed",
            Self::IpAddress => "ipaddress ip sourceip clientip ipaddr",
            Self::City => "city",
            Self::Region => "region state",
            Self::Country => "countrycode country",
            Self::Latitude => "latitude lat",
            Self::Longitude => "longitude lon lng long",
            Self::Application => "application app",
            Self::UserAgent => "useragent browser",
        }
    }
}

struct Layout<'a> {
    at: BTreeMap<LoginColumn, usize>,
    options: &'a Options,
    /// What a yes in the result's column means, if its heading says.
    yes_is_success: Option<bool>,
}

/// Leaves the mapping that it used in `used`, even if that is not enough. An empty heading leaves a column out.
pub fn read(sheet: &Sheet, options: &Options, used: &mut Mapping) -> Result<Found> {
    let keys = Vec::from_iter(sheet.headings.iter().map(|heading| key(heading)));
    let find = |wanted: &str| keys.iter().position(|key| key == wanted);
    let listed = || Vec::from_iter(sheet.headings.iter().filter(|name| !name.is_empty()).cloned()).join(", ");
    let mut at = BTreeMap::new();
    for (&column, heading) in options.columns.iter().filter(|(_, heading)| !heading.is_empty()) {
        let missing =
            || Error::invalid("unknown_column", format!("No column is named {heading:?}. They are: {}.", listed()));
        let exact = sheet.headings.iter().position(|name| name == heading);
        at.insert(column, exact.or_else(|| find(&key(heading))).ok_or_else(missing)?);
    }
    for &column in LoginColumn::ALL.iter().filter(|column| !options.columns.contains_key(column)) {
        let is_free = |index: &usize| at.values().all(|taken| taken != index);
        let usual = column.usual_headings().split(' ').filter_map(find).find(is_free);
        at.extend(usual.map(|index| (column, index)));
    }
    if !at.contains_key(&LoginColumn::Time) {
        let date = at.remove(&LoginColumn::Date);
        at.extend(date.map(|index| (LoginColumn::Time, index)));
    }
    *used = at.iter().map(|(column, index)| (*column, sheet.headings[*index].clone())).collect();
    let needed = [LoginColumn::Time, LoginColumn::User, LoginColumn::Result];
    let is_missing =
        |column: &LoginColumn| !(at.contains_key(column) || *column == LoginColumn::Result && options.all_successful);
    let missing = Vec::from_iter(needed.into_iter().filter(is_missing).map(LoginColumn::as_str));
    if !missing.is_empty() {
        let detail =
            format!("Say which column holds the {}. The columns are: {}.", missing.join(" and the "), listed());
        return Err(Error::invalid("columns_needed", detail));
    }
    let result = at.get(&LoginColumn::Result).map_or("", |index| keys[*index].as_str());
    let yes_is_success = if result.contains("fail") || result.contains("unsuccess") {
        Some(false)
    } else {
        result.contains("success").then_some(true)
    };
    let layout = Layout { at, options, yes_is_success };
    Ok(sheet.rows.iter().enumerate().map(|(record, (_, cells))| (record, layout.login(record, cells))).collect())
}

impl Layout<'_> {
    fn login(&self, record: usize, cells: &[String]) -> std::result::Result<Imported, String> {
        let cell = |column| cells.get(*self.at.get(&column)?).filter(|cell| !cell.is_empty()).cloned();
        let degrees = |column: LoginColumn| {
            let number = |typed: String| {
                let plain = typed.trim_start_matches('\'').replace(',', ".").replace('\u{2212}', "-");
                plain.parse::<f64>().map_err(|_| format!("{typed:?} is not a {column} such as 53.8."))
            };
            // Such as "n/a".
            cell(column).filter(|typed| typed.contains(char::is_numeric)).map(number).transpose()
        };
        let time = cell(LoginColumn::Time).ok_or("It has no time.")?;
        let user = cell(LoginColumn::User).ok_or("It has no user.")?;
        let login = SignIn {
            user: Party { email: user, ..Party::default() },
            is_success: self.is_success(&cell(LoginColumn::Result).unwrap_or_default())?,
            failure_reason: cell(LoginColumn::Reason),
            ip_address: cell(LoginColumn::IpAddress),
            city: cell(LoginColumn::City),
            region: cell(LoginColumn::Region),
            country: cell(LoginColumn::Country).as_deref().and_then(geoip::country_code),
            latitude: degrees(LoginColumn::Latitude)?,
            longitude: degrees(LoginColumn::Longitude)?,
            application: cell(LoginColumn::Application),
            user_agent: cell(LoginColumn::UserAgent),
            ..SignIn::default()
        };
        let is_whole = time.len() > "12:00:00.000 PM".len() || time.contains(['/', '-']) || !time.contains(':');
        let time = cell(LoginColumn::Date).filter(|_| !is_whole).map_or(time.clone(), |date| format!("{date} {time}"));
        Ok(Imported { record, time, change: Change::SignIn(Box::new(login)) })
    }

    fn is_success(&self, typed: &str) -> std::result::Result<bool, String> {
        let word = key(typed);
        let is_among = |words: &str| words.split(' ').any(|one| one == word);
        match self.yes_is_success {
            _ if self.options.all_successful => Ok(true),
            _ if !self.options.success.is_empty() => {
                Ok(self.options.success.iter().any(|one| fold(one.trim()) == fold(typed)))
            }
            _ if is_among(SUCCESSES) || is_among(FAILURES) => Ok(is_among(SUCCESSES)),
            Some(yes) if is_among("true yes y 1") => Ok(yes),
            Some(yes) if is_among("false no n 0") => Ok(!yes),
            _ => {
                Err(format!("The result {typed:?} is neither success nor failure. Name the results that mean success."))
            }
        }
    }
}

/// Ids for logins that have none. They go by the minute, as Excel drops the seconds when it saves a file again.
#[derive(Default)]
pub struct Names(HashMap<String, usize>);

impl Names {
    pub fn give(&mut self, login: &mut SignIn) {
        if login.provider_id.is_empty() {
            let (minute, address) = (login.at.div_euclid(60_000), activity::ip_address(login.ip_address.as_ref()));
            let (Party { email, name, .. }, address) = (&login.user, address.unwrap_or_default());
            let facts = fold(&format!("{minute} {} {address} {email} {name}", login.is_success));
            let alike = secrets::hash(&facts)[..24].to_owned();
            let count = self.0.entry(alike.clone()).or_default();
            *count += 1;
            login.provider_id = format!("row/{alike}/{count}");
        }
    }
}
