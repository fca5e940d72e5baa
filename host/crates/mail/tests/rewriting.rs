use std::collections::BTreeMap;

use postern_mail::{
    Message, MimeLimits,
    rewrite::{self, Replacement},
};

fn parse(raw: impl Into<bytes::Bytes>) -> Message {
    Message::parse(raw.into(), MimeLimits { depth: 10, parts: 100 })
}

const MIXED: &str = "Subject: Tea\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
    Content-Type: text/plain;\r\n charset=iso-8859-1; format=flowed\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nTh=E9\r\n--b\r\n\
    Content-Type: application/pdf; name=a.pdf\r\n\r\nfirst\r\n--b\r\n\
    Content-Type: application/pdf; name=b.pdf\r\n\r\nsecond\r\n--b--\r\n";

#[test]
fn only_the_replaced_parts_change() {
    let (message, text) = (parse(MIXED), format!("Thé = {} \r\nend", "long ".repeat(40)));
    let note = Replacement::Note { name: "é \"x\"\r\n.txt".into(), text: "Held.".into() };
    let raw = rewrite::apply(&message, &BTreeMap::from([(0, Replacement::Body(text.clone())), (1, note)]));
    assert!(raw.ends_with(b"--b\r\nContent-Type: application/pdf; name=b.pdf\r\n\r\nsecond\r\n--b--\r\n"));
    assert!(raw.split(|&byte| byte == b'\n').all(|line| line.len() <= 77 && line.is_ascii()));
    assert!(String::from_utf8_lossy(&raw).contains("charset=utf-8; format=flowed"));
    let read = parse(raw);
    assert_eq!((read.text, &read.attachments[0].bytes[..], read.attachments.len()), (vec![text], &b"Held."[..], 2));
}

#[test]
fn text_cannot_become_a_part() {
    let smuggled = format!("{}--b\r\n--b\r\nContent-Type: application/pdf; name=c.pdf\r\n\r\nthird", "x".repeat(73));
    let read = parse(rewrite::apply(&parse(MIXED), &BTreeMap::from([(0, Replacement::Body(smuggled.clone()))])));
    assert_eq!((read.text, read.attachments.len()), (vec![smuggled], 2));
}

#[test]
fn a_message_of_one_part_keeps_its_fields() {
    for raw in ["Subject: Tea\r\n\r\nHello.\r\n", "Subject: Tea\r\n", "Subject: Tea\r\n\r\n"] {
        let read = parse(rewrite::apply(&parse(raw), &BTreeMap::from([(0, Replacement::Body("Héllo.".into()))])));
        assert_eq!((read.subject.as_str(), &read.text[..], read.headers.len()), ("Tea", &["Héllo.".to_owned()][..], 4));
    }
    let file = b"Subject: Tea\r\nContent-Type: application/pdf; name=a.pdf\r\n\r\nfirst";
    let read = parse(rewrite::with_text_in_front(file, "Mind this."));
    assert_eq!(
        (read.subject.as_str(), read.text[0].as_str(), &read.attachments[0].bytes[..]),
        ("Tea", "Mind this.", &b"first"[..])
    );
}
