use std::{
    fs,
    io::{BufRead, BufReader},
    net::{IpAddr, SocketAddr},
    process::{Child, Stdio},
};

use postern::outbound::tls;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::support::{Database, Terminal, eventually, gateway::Talk, smtp_sink::SmtpSink};

const CONFIG: &str = "http = 0\nsmtp = 0\nmetrics = 0\noffline = true\nlog = 'info'\nlog-format = 'json'\n\
    tls-cert = 'chain.pem'\ntls-key = 'key.pem'\ntrusted-proxies = ['127.0.0.1', '10.0.0.0/8']\n";
const SECRET: &str = "zebra";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[tokio::test]
async fn a_configured_server_speaks_tls_counts_logs_no_content_and_finishes_a_message_before_it_stops() {
    let (terminal, next_hop) = (Terminal::new(Database::Sqlite), SmtpSink::start().await);
    let (folder, made) = (terminal.folder.path(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    fs::write(folder.join("chain.pem"), made.cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), made.signing_key.serialize_pem()).unwrap();
    fs::write(folder.join("postern.toml"), CONFIG).unwrap();
    let create = format!(
        "tenant create acme --domain acme.example --admin a@acme.example --json --next-hop {}",
        next_hop.address
    );
    let created = terminal.run(&create.split(' ').collect::<Vec<_>>()).json_lines().remove(0);
    let token = created["api_token"].as_str().unwrap();

    let mut command = terminal.command(&["serve", "--config", "postern.toml"]);
    command.stdout(Stdio::piped()).stderr(fs::File::create(folder.join("log")).unwrap());
    let mut server = Running(command.spawn().unwrap());
    let mut said = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let [portal, smtp, metrics] =
        [(); 3].map(|()| said.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned());
    let smtp: SocketAddr = smtp.parse().unwrap();
    let client_at = |own: &str| {
        let builder = reqwest::Client::builder().no_proxy().local_address(own.parse::<IpAddr>().unwrap());
        builder.use_preconfigured_tls(tls::client_config(Some(&made.cert.pem())).unwrap()).build().unwrap()
    };
    let (proxy, stranger) = (client_at("127.0.0.1"), client_at("127.0.0.2"));

    let silent = TcpStream::connect(portal.strip_prefix("https://").unwrap()).await.unwrap();
    for client in [&proxy, &stranger] {
        let form = json!({ "email": format!("{SECRET}@acme.example"), "password": SECRET }).to_string();
        let request = client.post(format!("{portal}/api/v1/auth/sign-in")).header("content-type", "application/json");
        let request = request.header("x-forwarded-for", "192.0.2.66, 198.51.100.7:443, 10.1.1.1");
        assert_eq!(request.body(form).send().await.unwrap().status(), 401);
    }
    drop(silent);
    for path in [format!("api/v1/apps?q={SECRET}"), format!("api/v1/entity/email/{SECRET}"), format!("t/{SECRET}")] {
        let status = proxy.get(format!("{portal}/{path}")).bearer_auth(token).send().await.unwrap().status();
        assert!(status == 200 || status == 404, "{path}: {status}");
    }
    let (from, to) = (format!("{SECRET}@partner.example"), format!("{SECRET}@acme.example"));
    let letter = format!("From: {from}\r\nTo: {to}\r\nSubject: {SECRET}\r\n\r\nThe {SECRET} has arrived.\r\n");
    let mut talk = Talk::to(smtp).await.unwrap();
    talk.deliver(&from, &[&to], letter.as_bytes()).await;
    next_hop.wait_for_count(1).await;

    let scraped = proxy.get(&metrics).send().await.unwrap().text().await.unwrap();
    for series in [
        r#"postern_http_requests_total{route="/api/v1/auth/sign-in",status="401"} 2"#,
        r#"postern_smtp_messages_total{reply="250"} 1"#,
        r#"postern_scans_total{verdict="clean"} 1"#,
        r#"postern_dead_jobs{tenant="acme"} 0"#,
        "postern_database_up 1",
    ] {
        assert!(scraped.lines().any(|line| line == series), "{series}: {scraped}");
    }

    for command in [format!("MAIL FROM:<{from}>"), format!("RCPT TO:<{to}>"), "DATA".into()] {
        talk.say(&command).await;
    }
    talk.0.write_all(letter.as_bytes()).await.unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&server.0), rustix::process::Signal::TERM).unwrap();
    eventually("the gateway stops listening", async || TcpStream::connect(smtp).await.err()).await;
    assert!(talk.say(".").await.starts_with("250 "));
    assert!(eventually("the server ends", async || server.0.try_wait().unwrap()).await.success());

    let log = fs::read_to_string(folder.join("log")).unwrap();
    assert!(!log.contains(SECRET) && !log.contains(token) && !scraped.contains(SECRET), "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let sign_ins = lines.iter().filter(|line| line["route"] == "/api/v1/auth/sign-in");
    assert_eq!(sign_ins.map(|line| &line["client"]).collect::<Vec<_>>(), ["198.51.100.7", "127.0.0.2"]);
    assert_eq!(lines.iter().filter(|line| line["message"] == "mail accepted").count(), 2);
}
