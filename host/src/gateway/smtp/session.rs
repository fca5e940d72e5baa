//! One client's conversation.

use std::{borrow::Cow, io, net::IpAddr, time::Duration};

use postern_store::Time;
use smtp_proto::{Error as Syntax, MAIL_BODY_BINARYMIME, MAIL_SMTPUTF8, MailFrom, Request};

use super::{
    Server,
    accept::Transaction,
    data::{self, Unfit},
    routing::Route,
};
use crate::{
    address,
    entities::email::Direction,
    error::{Error, Result},
    gateway::{
        envelope::{Envelope, Origin},
        wire::{Wire, within},
    },
};

/// Commands that bring no mail, in a row, after which a client is only holding a connection.
const MAX_IDLE_COMMANDS: u32 = 100;
const MAX_MISTAKES: u32 = 20;
/// With the database away, a sender is told to come back rather than left waiting.
const LOOK_UP_DEADLINE: Duration = Duration::from_secs(10);
const COMMIT_DEADLINE: Duration = Duration::from_secs(120);

const OK: &str = "250 2.0.0 OK";
const NEEDS_MAIL: &str = "503 5.5.1 Send MAIL first";
const NEEDS_UTF8: &str = "553 5.6.7 That address needs SMTPUTF8";

pub struct Session<'a> {
    server: &'a Server,
    client: IpAddr,
    /// The client's name, and whether it said EHLO.
    greeting: Option<(String, bool)>,
    has_tls: bool,
    transaction: Option<Transaction>,
    idle_commands: u32,
    mistakes: u32,
}

impl<'a> Session<'a> {
    pub fn new(server: &'a Server, client: IpAddr) -> Self {
        Self { server, client, greeting: None, has_tls: false, transaction: None, idle_commands: 0, mistakes: 0 }
    }

    pub async fn run(mut self, mut wire: Wire) {
        wire.say(&format!("220 {} ESMTP Postern", self.server.hostname));
        loop {
            match self.converse(&mut wire).await {
                Ok(Pause::StartTls) => {
                    let patience = wire.patience;
                    let Ok(secured) = within(patience, self.server.tls.accept(wire.into_stream())).await else {
                        return;
                    };
                    wire = Wire::new(Box::new(secured), patience);
                    self = Self { has_tls: true, ..Self::new(self.server, self.client) };
                    continue;
                }
                Ok(Pause::End) => {}
                Err(error) if error.kind() == io::ErrorKind::TimedOut => wire.say("421 4.4.2 Timed out"),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => wire.say("500 5.5.2 The line is too long"),
                Err(_) => return,
            }
            return wire.close().await;
        }
    }

    async fn converse(&mut self, wire: &mut Wire) -> io::Result<Pause> {
        loop {
            let Some(line) = self.server.stop.run_until_cancelled(wire.line()).await.transpose()? else {
                wire.say("421 4.3.2 Shutting down; try again later");
                return Ok(Pause::End);
            };
            self.idle_commands += 1;
            let reply = match Request::parse(&mut line.iter()) {
                _ if self.mistakes >= MAX_MISTAKES => "421 4.7.0 Too many errors".to_owned(),
                _ if self.idle_commands > MAX_IDLE_COMMANDS => "421 4.7.0 Too many commands without mail".to_owned(),
                _ if std::str::from_utf8(&line).is_err() => "500 5.5.2 A command must be ASCII or UTF-8".to_owned(),
                Ok(Request::StartTls) if !self.has_tls => {
                    wire.say("220 2.0.0 Ready to start TLS");
                    return wire.flush().await.map(|()| Pause::StartTls);
                }
                Ok(Request::Ehlo { host }) => self.greet(&host, true),
                Ok(Request::Helo { host }) => self.greet(&host, false),
                Ok(Request::Mail { from }) => self.mail(&from),
                Ok(Request::Rcpt { to }) => self.rcpt(&to.address).await,
                Ok(Request::Data) => self.data(wire).await?,
                Ok(Request::Rset) => {
                    self.transaction = None;
                    OK.to_owned()
                }
                other => fixed_reply(other).to_owned(),
            };
            self.mistakes += u32::from(reply.starts_with("50"));
            wire.say(&reply);
            if reply.starts_with("421") || reply.starts_with("221") {
                return Ok(Pause::End);
            }
            // A stop must not find a message stored and its answer unsent.
            if self.idle_commands == 0 {
                wire.flush().await?;
            }
        }
    }

    fn greet(&mut self, name: &str, is_extended: bool) -> String {
        // It goes into the Received line.
        let plain = |c: char| if c.is_ascii_alphanumeric() || "-._:[]".contains(c) { c } else { '_' };
        (self.greeting, self.transaction) = (Some((name.chars().map(plain).collect(), is_extended)), None);
        let hostname = &self.server.hostname;
        if !is_extended {
            return format!("250 {hostname}");
        }
        let starttls = if self.has_tls { "" } else { "250-STARTTLS\r\n" };
        format!(
            "250-{hostname}\r\n250-PIPELINING\r\n250-SIZE {}\r\n{starttls}250-8BITMIME\r\n250-SMTPUTF8\r\n\
             250 ENHANCEDSTATUSCODES",
            self.max_bytes()
        )
    }

    fn mail(&mut self, from: &MailFrom<Cow<'_, str>>) -> String {
        let Some((helo, is_extended)) = self.greeting.clone() else { return "503 5.5.1 Send EHLO first".to_owned() };
        let is_utf8 = from.flags & MAIL_SMTPUTF8 != 0;
        let sender = match if from.address.is_empty() { Some(String::new()) } else { path(&from.address) } {
            _ if self.transaction.is_some() => return "503 5.5.1 The sender has been named already".to_owned(),
            _ if from.flags & MAIL_BODY_BINARYMIME != 0 => return "555 5.5.4 BINARYMIME is not supported".to_owned(),
            _ if from.size > self.max_bytes() => return self.refusal(&Unfit::TooLarge),
            Some(sender) if !is_utf8 && !sender.is_ascii() => return NEEDS_UTF8.to_owned(),
            Some(sender) => sender,
            None => return fixed_reply(Err(Syntax::InvalidSenderAddress)).to_owned(),
        };
        if !self.server.throttle.spend(self.client) {
            return self.too_fast("450");
        }
        let protocol = match (is_utf8, is_extended) {
            (true, _) => "UTF8SMTP",
            (_, true) => "ESMTP",
            _ => "SMTP",
        };
        self.transaction = Some(Transaction::new(Envelope {
            sender,
            client_ip: self.client,
            helo,
            hostname: self.server.hostname.clone(),
            protocol: format!("{protocol}{}", if self.has_tls { "S" } else { "" }),
            is_utf8,
            origin: Origin::Outside,
            direction: Direction::Incoming,
            received_at: Time::now(),
        }));
        "250 2.1.0 OK".to_owned()
    }

    async fn rcpt(&mut self, typed: &str) -> String {
        let (node, most) = (&self.server.node, self.server.node.limits.max_recipients);
        let Some(transaction) = &mut self.transaction else { return NEEDS_MAIL.to_owned() };
        let Some(address) = path(typed) else { return fixed_reply(Err(Syntax::InvalidRecipientAddress)).to_owned() };
        transaction.recipients_named += 1;
        // A pipelining client cannot know that it is past the limit until it has named everyone.
        if transaction.recipients_named <= most * 10 {
            self.idle_commands -= 1;
        }
        if transaction.recipients_named > most {
            return format!("452 4.5.3 The limit is {most} recipients; send the rest separately");
        }
        if !transaction.is_utf8() && !address.is_ascii() {
            return NEEDS_UTF8.to_owned();
        }
        match in_time(LOOK_UP_DEADLINE, transaction.router.route(node, &address)).await {
            Ok(Route::Inline(tenant, recipient)) => transaction.add(tenant, Some(recipient)),
            Ok(Route::Journal(tenant)) => transaction.add(tenant, None),
            Ok(Route::Refused(reply)) if self.server.throttle.spend(self.client) => return reply.to_owned(),
            // Someone is guessing addresses.
            Ok(Route::Refused(_)) => return self.too_fast("421"),
            Err(error) => return not_now(&error),
        }
        "250 2.1.5 OK".to_owned()
    }

    async fn data(&mut self, wire: &mut Wire) -> io::Result<String> {
        let Some(transaction) = self.transaction.take_if(|transaction| !transaction.is_empty()) else {
            let reply = if self.transaction.is_some() { "554 5.5.1 There is no valid recipient" } else { NEEDS_MAIL };
            return Ok(reply.to_owned());
        };
        wire.say("354 End with <CR><LF>.<CR><LF>");
        let max_bytes = self.max_bytes();
        let read = data::read(wire, max_bytes, &self.server.memory).await?;
        let decoded = tokio::task::spawn_blocking(move || read.and_then(|data| data.decode(max_bytes))).await?;
        let reply = match decoded {
            Ok((bytes, _memory)) => {
                (self.idle_commands, self.mistakes) = (0, 0);
                match in_time(COMMIT_DEADLINE, transaction.commit(&self.server.node, bytes)).await {
                    Ok(reply) => reply,
                    Err(Error::Refused { detail, .. }) => format!("554 5.6.0 The message was refused: {detail}"),
                    Err(error) => not_now(&error),
                }
            }
            Err(unfit) => self.refusal(&unfit),
        };
        crate::monitoring::metrics::count_message(&reply[..3]);
        Ok(reply)
    }

    fn max_bytes(&self) -> usize {
        self.server.node.limits.sizes().email_bytes
    }

    fn refusal(&self, unfit: &Unfit) -> String {
        match unfit {
            Unfit::TooLarge => {
                format!("552 5.3.4 The limit for a message is {} MB", self.server.node.limits.max_email_mb)
            }
            Unfit::NoMemory => "452 4.3.1 Too much mail is arriving at once; try again later".to_owned(),
            Unfit::FalseEnd => "550 5.5.2 A lone dot stands beside a bare CR or LF; end lines with CRLF".to_owned(),
        }
    }

    fn too_fast(&self, code: &str) -> String {
        let most = self.server.node.limits.max_smtp_client_rate;
        format!("{code} 4.7.0 The limit of {most} messages a minute from your address is reached")
    }
}

enum Pause {
    StartTls,
    End,
}

fn fixed_reply(request: std::result::Result<Request<Cow<'_, str>>, Syntax>) -> &'static str {
    match request {
        Ok(Request::Noop { .. }) => OK,
        Ok(Request::Quit) => "221 2.0.0 Bye",
        Ok(Request::Vrfy { .. }) => "252 2.5.0 Send the mail and see",
        Ok(Request::Help { .. }) => "214 2.0.0 EHLO HELO STARTTLS MAIL RCPT DATA RSET NOOP QUIT",
        Ok(Request::StartTls) => "503 5.5.1 TLS has been started already",
        // Its chunk follows unasked, and must not be read as commands.
        Ok(Request::Bdat { .. }) => "421 4.5.1 BDAT is not supported",
        Ok(_) => "502 5.5.1 That command is not supported",
        Err(Syntax::UnknownCommand) => "500 5.5.2 That command is unknown",
        Err(Syntax::InvalidSenderAddress) => "501 5.1.7 The sender is not an address such as <name@example.com>",
        Err(Syntax::InvalidRecipientAddress) => "501 5.1.3 The recipient is not an address such as <name@example.com>",
        Err(Syntax::UnsupportedParameter { .. }) => "555 5.5.4 That parameter is not supported",
        Err(_) => "501 5.5.4 The command's arguments are malformed",
    }
}

/// The address in a form that is safe to write between angle brackets. The parser has taken its quotes off.
fn path(parsed: &str) -> Option<String> {
    let (name, domain) = parsed.rsplit_once('@').filter(|_| !parsed.contains(char::is_control))?;
    let is_atom = |atom: &str| {
        !atom.is_empty()
            && atom.chars().all(|c| !c.is_ascii() || c.is_alphanumeric() || "!#$%&'*+-/=?^_`{|}~".contains(c))
    };
    let is_domain = domain.split('.').all(is_atom) && address::domain(&domain.replace('_', "a")).is_ok();
    if name.split('.').all(is_atom) {
        is_domain.then(|| parsed.to_owned())
    } else {
        is_domain.then(|| format!("\"{}\"@{domain}", name.replace('\\', "\\\\").replace('"', "\\\"")))
    }
}

async fn in_time<T>(deadline: Duration, step: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(deadline, step).await.map_err(|_| anyhow::anyhow!("storage did not answer in time"))?
}

fn not_now(error: &Error) -> String {
    tracing::warn!("the gateway asked a sender to try again later: {error}");
    "451 4.3.0 Mail cannot be stored just now; try again later".to_owned()
}
