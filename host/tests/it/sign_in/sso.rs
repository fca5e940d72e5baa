use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use postern_store::sql;
use serde_json::{Value, json};

use super::{
    FIRST,
    provider::{Provider, SECRET, SHARED_KEY, Visit, new_key},
    sign_in,
};
use crate::support::{Client, Database, PASSWORD, TestApp};

const PROVIDER: &str = "/sign-in-settings/provider";
const REQUIREMENTS: &str = "/sign-in-settings/requirements";

async fn invite(inviter: &Client, email: &str) -> String {
    let invited = inviter.post("/invitations", json!({ "email": email, "role_id": "admin" })).await.ok();
    invited["setup_url"].as_str().unwrap().to_owned()
}

/// Each tenant that the session lists, with its role there.
async fn opens(client: &Client) -> Value {
    let session = client.get("/auth/session").await.ok();
    session["tenants"].as_array().unwrap().iter().map(|tenant| json!([tenant["name"], tenant["role_id"]])).collect()
}

#[tokio::test]
async fn only_a_sound_token_for_this_browser_signs_anyone_in() {
    let (app, provider) = (TestApp::start(Database::Sqlite).await, Provider::start().await);
    let problem = async |changes: Value| {
        let answer = app.acme.post(&format!("{PROVIDER}/test"), provider.settings(changes)).await.ok();
        answer["problem"].as_str().unwrap_or("none").to_owned()
    };
    assert!(problem(json!({})).await.contains("private address"));
    app.allow_loopback().await;
    assert_eq!(problem(json!({})).await, "none");
    assert!(problem(json!({ "client_secret": "mistyped" })).await.contains("refuses the client id or the secret"));
    assert!(problem(json!({ "issuer": format!("{}/", provider.issuer) })).await.contains("must be exactly"));
    assert!(problem(json!({ "issuer": format!("{}/realm", provider.issuer) })).await.contains("404"));

    app.visitor.post("/auth/sso", json!({ "organisation": "acme" })).await.refused(422, "no_provider");
    app.member(&app.acme, "analyst").await.put(PROVIDER, provider.settings(json!({}))).await.refused(403, "forbidden");
    for tenant in [&app.acme, &app.globex] {
        tenant.put(PROVIDER, provider.settings(json!({}))).await.ok();
    }
    let secret_to_another_server = json!({ "client_secret": "", "issuer": "http://127.0.0.1:1" });
    app.acme.put(PROVIDER, provider.settings(secret_to_another_server)).await.refused(422, "invalid_provider");

    let member = "analyst@acme.example";
    let outcome = async |changes: Value| provider.sign_in(&app.visitor, member, changes).await.err();
    let cause = async || app.acme.get("/audit").await.ok()["entries"][0]["details"]["cause"].to_string();
    assert_eq!(outcome(json!({})).await, None);
    for (changes, code, words) in [
        (json!({ "iss": "https://other.example" }), "provider_failed", "another issuer"),
        (json!({ "aud": "other" }), "provider_failed", "another client"),
        (json!({ "aud": ["postern", "other"], "azp": "other" }), "provider_failed", "another client"),
        (json!({ "aud": null }), "provider_failed", "malformed"),
        (json!({ "exp": 1000 }), "provider_failed", "expired"),
        (json!({ "nonce": "other" }), "provider_failed", "another sign-in"),
        (json!({ "nonce": null }), "provider_failed", "another sign-in"),
        (json!({ "email_verified": false }), "email_refused", "has not verified"),
        (json!({ "email_verified": null }), "email_refused", "does not say"),
        (json!({ "email": "sam@notacme.example" }), "email_refused", "allowed domain"),
        (json!({ "sub": "the next holder of the address" }), "other_identity", "another user"),
        (json!({ "sub": "sam", "email": "sam@acme.example" }), "not_a_member", "neither a member"),
    ] {
        assert_eq!(outcome(changes.clone()).await.as_deref(), Some(code), "{changes}");
        assert!(cause().await.contains(words), "{changes}: {}", cause().await);
    }
    assert_eq!(outcome(json!({ "email": "renamed@acme.example" })).await, None);
    assert_eq!(outcome(json!({ "email_verified": null, "xms_edov": true })).await, None);
    app.acme.put(PROVIDER, provider.settings(json!({ "client_secret": "", "trusts_unmarked_email": true }))).await.ok();
    assert_eq!(outcome(json!({ "email_verified": null })).await, None);
    assert_eq!(outcome(json!({ "email_verified": "false" })).await.as_deref(), Some("email_refused"));

    let visit = Visit::begin(&app.visitor).await;
    let claims = provider.claims(&visit, member, json!({}));
    let signed = |algorithm, key| jsonwebtoken::encode(&Header::new(algorithm), &claims, &key).unwrap();
    let [header, body] =
        [json!({ "alg": "none" }), claims.clone()].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    for (token, words) in [
        (format!("{header}.{body}."), "known algorithm"),
        (signed(Algorithm::HS256, EncodingKey::from_secret(SHARED_KEY)), "shared secret"),
        (signed(Algorithm::ES256, new_key().0), "any key"),
    ] {
        assert_eq!(visit.return_with(&token).await.err().as_deref(), Some("provider_failed"));
        assert!(cause().await.contains(words), "{}", cause().await);
    }

    let token = provider.sign(&claims);
    let mut at_globex = visit.asked.clone();
    let globex_uri = app.globex.get("/sign-in-settings").await.ok()["redirect_uri"].as_str().unwrap().to_owned();
    at_globex.insert("redirect_uri".into(), globex_uri);
    for stray in [
        Visit { browser: app.visitor.clone(), asked: visit.asked.clone() },
        Visit { browser: Visit::begin(&app.visitor).await.browser, asked: visit.asked.clone() },
        Visit { browser: visit.browser.clone(), asked: at_globex },
    ] {
        assert_eq!(stray.return_with(&token).await.err().as_deref(), Some("expired"));
    }
    assert!(visit.return_with(&token).await.is_ok());
    for path in ["/sign-in-settings", "/audit"] {
        assert!(!app.acme.get(path).await.ok().to_string().contains(SECRET));
    }
}

on_both_databases! {
    async fn a_providers_word_counts_in_its_own_tenant_alone(app: TestApp) {
        let provider = Provider::start().await;
        app.allow_loopback().await;
        app.acme.put(PROVIDER, provider.settings(json!({ "role_id": "analyst" }))).await.ok();
        let through_provider = async |email: &str| provider.sign_in(&app.visitor, email, json!({})).await.unwrap();

        // Nobody locks out every admin, by requiring the provider or by removing it.
        let requirement = json!({ "requires_totp": false, "requires_sso": true });
        app.acme.put(REQUIREMENTS, requirement).await.refused(409, "sso_untried");
        invite(&app.acme, "solo@acme.example").await;
        through_provider("solo@acme.example").await;
        app.acme.delete(PROVIDER).await.refused(409, "no_admin_password");

        // An operator who is also a member of both tenants.
        let operator = app.operator().await;
        for tenant in [&app.acme, &app.globex] {
            app.accept(&invite(tenant, "op@host.example").await).await;
        }
        let posing = through_provider("op@host.example").await;
        assert_eq!(opens(&posing).await, json!([["acme", "admin"]]));
        let account = posing.get("/auth/session").await.ok()["account"].clone();
        assert_eq!(json!([account["is_operator"], account["name"]]), json!([false, "op@host.example"]));
        posing.get("/members").await.ok();
        for path in ["/tenant", "/portal/session"] {
            posing.with_header("x-postern-tenant", "globex").get(path).await.refused(404, "not_found");
        }
        operator.get("/operator/relay").await.ok();
        posing.get("/operator/relay").await.refused(403, "forbidden");
        let form = json!({ "password": PASSWORD, "current_password": PASSWORD, "new_password": PASSWORD, "code": "1" });
        for path in ["password", "totp", "totp/confirm", "totp/disable", "totp/recovery-codes"] {
            posing.post(&format!("/auth/{path}"), form.clone()).await.refused(403, "forbidden");
        }
        posing.post("/auth/sign-out-everywhere", json!({})).await.ok();
        posing.get("/tenant").await.refused(401, "unauthenticated");
        operator.get("/tenant").await.ok();

        // The provider is first with an address. Its real holder is invited elsewhere, and the two never meet.
        let squatter = through_provider("first@globex.example").await;
        let holder = app.accept(&app.globex.setup_url).await;
        assert_eq!(opens(&holder).await, json!([["globex", "admin"]]));
        sign_in(&app.visitor, "first@globex.example", PASSWORD, "").await.ok();
        for session in [&squatter, &through_provider("first@globex.example").await] {
            assert_eq!(opens(session).await, json!([["acme", "analyst"]]));
            session.with_header("x-postern-tenant", "globex").get("/tenant").await.refused(404, "not_found");
        }

        // The other way round: globex plants an account with a password, and waits for its namesake to join acme.
        let planted = app.accept(&invite(&app.globex, "dana@acme.example").await).await;
        invite(&app.acme, "dana@acme.example").await;
        let dana = through_provider("dana@acme.example").await;
        assert_eq!(opens(&dana).await, json!([["acme", "admin"]]));
        assert_eq!(opens(&planted).await, json!([["globex", "admin"]]));

        let admin = app.accept(&app.acme.setup_url).await;
        let required = |is_required: bool| json!({ "requires_totp": false, "requires_sso": is_required });
        app.globex.put(REQUIREMENTS, required(true)).await.refused(409, "no_provider");
        admin.put(REQUIREMENTS, required(true)).await.refused(409, "sso_untried");
        let admin_by_sso = through_provider(FIRST).await;
        admin.put(REQUIREMENTS, required(true)).await.ok();
        admin.get("/tenant").await.refused(403, "sso_required");
        operator.get("/members").await.ok();
        admin_by_sso.delete(PROVIDER).await.refused(409, "sso_in_use");
        admin_by_sso.put(REQUIREMENTS, required(false)).await.ok();

        let dana_id = dana.get("/auth/session").await.ok()["account"]["id"].clone();
        admin.delete(&format!("/members/{}", dana_id.as_str().unwrap())).await.ok();
        dana.get("/tenant").await.refused(404, "not_found");
        assert_eq!(opens(&through_provider("dana@acme.example").await).await, json!([["acme", "analyst"]]));

        let db = app.node.store.deployment();
        db.execute(sql!("UPDATE sessions SET created_at = created_at - 13 * 3600000")).await.unwrap();
        admin_by_sso.get("/tenant").await.refused(401, "unauthenticated");
        let fresh = through_provider(FIRST).await;
        admin.delete(PROVIDER).await.ok();
        fresh.get("/tenant").await.refused(401, "unauthenticated");
    }

    async fn the_provider_accepts_only_an_invitation_that_its_inviter_could_still_make(app: TestApp) {
        let (acme, provider) = (&app.acme, Provider::start().await);
        app.allow_loopback().await;
        acme.put(PROVIDER, provider.settings(json!({}))).await.ok();
        let through_provider = async |email: &str| provider.sign_in(&app.visitor, email, json!({})).await;
        let (leaver, stayer) = (app.member_named("leaver", "admin").await, app.member_named("stayer", "admin").await);
        // Not from the list of members, as reading that revokes such invitations too.
        let session = leaver.get("/auth/session").await.ok();
        let membership = format!("/members/{}", session["account"]["id"].as_str().unwrap());

        invite(&leaver, "kim@acme.example").await;
        invite(&stayer, "sam@acme.example").await;
        acme.put(&membership, json!({ "role_id": "analyst" })).await.ok();
        assert_eq!(through_provider("kim@acme.example").await.err().as_deref(), Some("not_a_member"));
        assert_eq!(opens(&through_provider("sam@acme.example").await.unwrap()).await, json!([["acme", "admin"]]));

        // Where anybody may join, it is with the provider's role and not the invitation's.
        acme.put(PROVIDER, provider.settings(json!({ "role_id": "analyst" }))).await.ok();
        acme.put(&membership, json!({ "role_id": "admin" })).await.ok();
        invite(&leaver, "lee@acme.example").await;
        acme.delete(&membership).await.ok();
        assert_eq!(opens(&through_provider("lee@acme.example").await.unwrap()).await, json!([["acme", "analyst"]]));

        let revoked = acme.get("/audit?action=invitation.revoked").await.ok()["entries"].take();
        let targets: Value = revoked.as_array().unwrap().iter().map(|entry| entry["target"].clone()).collect();
        assert_eq!(targets, json!(["lee@acme.example", "kim@acme.example"]));
    }
}
