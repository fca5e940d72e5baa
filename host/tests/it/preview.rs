use crate::support::{Database, TestApp};

#[tokio::test]
async fn a_preview_runs_nothing_loads_nothing_and_is_audited() {
    let app = TestApp::start(Database::Sqlite).await;
    let html = r#"<base href="https://remote.example/"><link rel=stylesheet href="https://remote.example/a.css">
        <meta http-equiv=refresh content="0;https://remote.example"><style>@import "https://remote.example";</style>
        <script>alert(1)</script><img src="https://remote.example/p.gif" onerror="alert(1)" srcset="//remote.example 2x">
        <img src="cid:logo"><iframe src="https://remote.example"></iframe><form action="https://remote.example"><input></form>
        <td background="https://remote.example"><p style="color: rgb(1,2,3); background: U\52L(//remote.example); cursor: url(//remote.example)">Kept</p>
        <a href="https://target.example/x">Open</a>"#;
    let message = format!(
        "From: a@b.example\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n{html}\n--b\n\
         Content-Type: image/png\nContent-ID: <logo>\n\nPNG\n--b--\n"
    );
    let reply = app.acme.get(&format!("/preview/{}", app.acme.add(message).await)).await;
    for unwanted in ["remote.example", "alert", "href", "<form"] {
        assert!(!reply.text.contains(unwanted), "{unwanted} in {}", reply.text);
    }
    for wanted in [
        r#"<p style="color: rgb(1,2,3)">Kept"#,
        r#"src="data:image/png;base64,UE5H""#,
        r#"<a title="https://target.example/x">"#,
    ] {
        assert!(reply.text.contains(wanted), "no {wanted} in {}", reply.text);
    }
    assert!(reply.header("content-security-policy").starts_with("sandbox; default-src 'none'"));
    assert_eq!(app.acme.get("/audit").await.ok()["entries"][0]["action"], "content.read");
}

#[tokio::test]
async fn plain_text_stays_text() {
    let app = TestApp::start(Database::Sqlite).await;
    let id = app.acme.add("From: a@b.example\n\n</pre><b>1 & 2").await;
    assert!(app.acme.get(&format!("/preview/{id}")).await.text.ends_with("<pre>&lt;/pre>&lt;b>1 &amp; 2</pre>"));
}

#[tokio::test]
async fn the_shell_has_a_fresh_nonce_and_may_frame_only_its_own_paths() {
    let app = TestApp::start(Database::Sqlite).await;
    let visitor = app.visitor.with_header("host", "portal.example");
    let mut nonces = Vec::new();
    for path in ["/", "/t/acme/emails"] {
        let page = visitor.send("GET", path, "text/plain", Vec::new()).await;
        let policy = page.header("content-security-policy");
        assert!(!policy.contains("unsafe") && policy.contains("frame-src portal.example/api/v1/preview/"), "{policy}");
        let nonce = policy.split("'nonce-").nth(1).unwrap().split('\'').next().unwrap().to_owned();
        assert!(page.text.contains(&nonce));
        nonces.push(nonce);
    }
    assert_ne!(nonces[0], nonces[1]);
    assert_eq!(visitor.send("GET", "/assets/../../../Cargo.toml", "text/plain", Vec::new()).await.status, 404);
}

#[tokio::test]
async fn the_shells_script_comes_as_the_build_gzipped_it_only_to_those_who_accept_that() {
    let app = TestApp::with(Database::Sqlite, Vec::new(), Default::default()).await;
    let fetch = async |path: &str, codings| {
        app.visitor.with_header("accept-encoding", codings).send("GET", path, "text/plain", Vec::new()).await
    };
    let page = fetch("/", "identity").await.text;
    let path = &page[page.find("/assets/main.").unwrap()..page.find(".js").unwrap() + 3];
    let (plain, packed) = (fetch(path, "gzip;q=0").await, fetch(path, "deflate, gzip, br").await);
    assert_eq!(
        [packed.header("content-encoding"), packed.header("content-type")],
        ["gzip", plain.header("content-type")]
    );
    assert!(packed.bytes == fetch(&format!("{path}.gz"), "identity").await.bytes);
    assert!(std::io::read_to_string(flate2::read::GzDecoder::new(&packed.bytes[..])).unwrap() == plain.text);
}

#[tokio::test]
async fn headers_come_in_order_and_unfolded_and_only_under_their_own_app() {
    let app = TestApp::start(Database::Sqlite).await;
    let id =
        app.acme.add("X-Note: one\r\n two\r\nFrom: robin@partner.example\r\nSubject: Prices\r\n\r\nHello.\r\n").await;
    let headers = app.acme.get(&format!("/mta/email_headers/import/{id}")).await.ok()["headers"].take();
    assert_eq!([0_usize, 1, 2].map(|at| &headers[at]["name"]), ["X-Note", "From", "Subject"]);
    assert_eq!(headers[0]["value"], "one two");
    app.acme.get(&format!("/mta/email_headers/imap/{id}")).await.refused(404, "not_found");
}
