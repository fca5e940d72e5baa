//! Entra's interactive sign-ins, from Graph or from the files that its portal exports.

use postern_microsoft::{Graph, error_code, feed};
use postern_plugin_sdk::{
    Change, Connection, Error, Fields, HttpRequest, ImportInput, Imported, Page, Party, Result, SignIn, SyncInput,
    Value, host, json,
    time::{DAY, HOUR},
};

pub const ROLE: &str = "AuditLog.Read.All";
/// Entra asked for a second factor, or whether to stay signed in. The outcome has a record of its own.
const PROMPTS: [u64; 2] = [50074, 50140];

fn log(connection: &Connection) -> Result<HttpRequest> {
    Ok(Graph::new(connection, "sign-ins")?.get("auditLogs/signIns"))
}

/// Only a refusal counts against it: an outage of this log must not hold up the mail.
pub fn is_licensed(connection: &Connection) -> Result<bool> {
    let answer = log(connection)?.query(&[("$top", "1")]).send();
    Ok(!answer.is_ok_and(|response| error_code(&response).contains("NonPremiumTenant")))
}

pub fn sync(input: &SyncInput) -> Result<Page> {
    let (log, earliest) = (log(&input.connection)?, input.backfill_since.unwrap_or(0).max(host::now()? - 30 * DAY));
    let between =
        |from, to| log.query(&[("$filter", &format!("createdDateTime ge {from} and createdDateTime le {to}"))]);
    feed::by_time(input, (earliest, HOUR), between, |batch| {
        Ok(batch
            .entries
            .iter()
            .filter(|record| record.time("createdDateTime").is_some())
            .filter_map(change_of)
            .collect())
    })
}

pub fn parse_export(input: &ImportInput) -> Result<Vec<Imported>> {
    let shape = |record: &Value| if input.is_table { from_row(record) } else { record.clone() };
    let records: Vec<_> = input.records.iter().map(shape).collect();
    let is_entra =
        |record: &Value| ["createdDateTime", "userPrincipalName", "status"].iter().all(|key| record.has(key));
    if !records.iter().any(is_entra) {
        return Err(Error::invalid("these are not Entra's sign-ins"));
    }
    let imported = |(at, record): (usize, &Value)| {
        Some(Imported { record: at, time: record.text("createdDateTime").into(), change: change_of(record)? })
    };
    Ok(records.iter().enumerate().filter(|(_, record)| is_entra(record)).filter_map(imported).collect())
}

/// A row of the CSV export, as Graph would have given it.
fn from_row(row: &Value) -> Value {
    // "City, State, CC", where a city's name may hold a comma.
    let mut place = row.text("location").rsplitn(3, ',').map(str::trim);
    let (country, state, city) = (place.next(), place.next(), place.next());
    let is_success = row.text("status").eq_ignore_ascii_case("success");
    let code = if is_success { Some(0) } else { row.number("signinerrorcode").filter(|&code| code != 0) };
    let status = json!({ "errorCode": code, "failureReason": row["failurereason"] });
    json!({
        "id": row["requestid"],
        "createdDateTime": if row.has("dateutc") { &row["dateutc"] } else { &row["date"] },
        "userId": row["userid"],
        "userDisplayName": row["user"],
        "userPrincipalName": row["username"],
        "ipAddress": row["ipaddress"],
        "appDisplayName": row["application"],
        "userAgent": row.optional("useragent").or_else(|| row.optional("browser")),
        "location": { "city": city, "state": state, "countryOrRegion": country },
        "status": (!row.text("status").is_empty() && row.has("requestid")).then_some(status),
    })
}

fn change_of(record: &Value) -> Option<Change> {
    let code = record.number("status/errorCode");
    if code.is_some_and(|code| PROMPTS.contains(&code)) {
        return None;
    }
    let is_success = code == Some(0);
    let reason = record.optional("status/failureReason").or_else(|| Some(format!("Error {}", code?)));
    Some(Change::SignIn(Box::new(SignIn {
        provider_id: record.text("id").into(),
        at: record.time("createdDateTime").unwrap_or_default(),
        user: Party {
            id: record.text("userId").into(),
            name: record.text("userDisplayName").into(),
            email: record.text("userPrincipalName").to_lowercase(),
        },
        is_success,
        failure_reason: reason.filter(|_| !is_success),
        ip_address: record.optional("ipAddress"),
        city: record.optional("location/city"),
        region: record.optional("location/state"),
        country: record.optional("location/countryOrRegion"),
        latitude: record.decimal("location/geoCoordinates/latitude"),
        longitude: record.decimal("location/geoCoordinates/longitude"),
        application: record.optional("appDisplayName"),
        user_agent: record.optional("userAgent").or_else(|| record.optional("deviceDetail/browser")),
        count: None,
    })))
}
