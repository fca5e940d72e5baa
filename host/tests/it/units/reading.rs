use postern::{
    address::{domain, email},
    items::exposure::Exposure::{self, *},
    safeguards::guesses::beside,
    tenants::TenantContext,
};
use postern_mail::Message;
use postern_store::Id;
use serde_json::json;

#[test]
fn normalises_what_people_type() {
    assert_eq!(domain(" @Example.COM. ").unwrap(), "example.com");
    assert_eq!(email(" Dana@Bücher.example").unwrap(), "dana@xn--bcher-kva.example");
}

#[test]
fn refuses_what_is_no_address() {
    for typed in ["", "dana", "dana@", "@example.com", "a b@example.com", "a@https://example.com", "a@b@c"] {
        assert!(email(typed).is_err(), "{typed}");
    }
}

#[test]
fn the_password_is_among_the_first_guesses() {
    for (text, password) in [
        ("The password is tealeaf.", "tealeaf"),
        ("Password: “Oolong-42”", "Oolong-42"),
        ("pwd=7731", "7731"),
        ("The password for the attached archive:\n\n  s3ncha!\n", "s3ncha!"),
        ("Das Passwort lautet grüntee, wie immer.", "grüntee"),
        ("Use the code (4471) to open it", "4471"),
    ] {
        let guesses = beside(&[], &Message { text: vec![text.into()], ..Message::default() });
        assert!(guesses.iter().take(3).any(|guess| guess == password), "{text}: {guesses:?}");
    }
    assert_eq!(beside(&[], &Message { text: vec!["See the file.".into()], ..Message::default() }), [""; 0]);
}

#[test]
fn goes_by_what_the_service_says_and_otherwise_by_the_address() {
    let tenant = TenantContext::detached(Id(1), vec!["acme.example".into()], Default::default(), Vec::new());
    for (permission, expected) in [
        (json!({ "is_owner": true, "party": { "email": "Dana@ACME.example" } }), Private),
        (json!({ "is_owner": true, "party": { "email": "robin@partner.example" } }), External),
        (json!({ "party": { "email": "sam@eu.acme.example" } }), Internal),
        (json!({ "party": { "email": "sam@acme.example" }, "is_external": true }), External),
        (json!({ "party": { "email": "sam@notacme.example" } }), External),
        (json!({ "holder": "group", "party": { "name": "Finance" } }), Internal),
        (json!({ "holder": "domain", "party": { "name": "Acme.example" } }), Internal),
        (json!({ "holder": "domain", "party": { "name": "partner.example" } }), External),
        (json!({ "is_link": true }), Private),
        (json!({ "holder": "anyone", "is_link": true }), Public),
        (json!({ "holder": "anyone", "expires_at": 1000 }), Private),
    ] {
        let found = Exposure::of_permission(&serde_json::from_value(permission.clone()).unwrap(), &tenant);
        assert_eq!(found, expected, "{permission}");
    }
}
