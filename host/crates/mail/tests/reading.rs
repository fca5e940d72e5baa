use encoding_rs::{Encoding, GBK, ISO_2022_JP, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use postern_mail::{Content, Items, Message, MimeLimits, SizeLimits};

const SIZES: SizeLimits = SizeLimits { email_bytes: 50_000_000, file_bytes: 1_000_000 };
const MIME: MimeLimits = MimeLimits { depth: 50, parts: 100 };
const CLEAN: &str = "From: Zoë <ZOE@example.com>\nSubject: Crème brûlée\n for two\nContent-Type: multipart/mixed; boundary=b\n\n\
    --b\nContent-Transfer-Encoding: quoted-printable\n\nVoil=C3=A0, =\n1=2\n--b\n\
    Content-Disposition: attachment; filename=\"menü.bin\"\nContent-Transfer-Encoding: base64\n\nAAEC\n/w==\n--b--\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Content, String>> {
    Items::read(bytes.as_ref(), name, false, SIZES)
        .map(|item| item.content.map_err(|error| error.to_string()))
        .collect()
}

fn messages(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Message> {
    let parse = |content| match content {
        Ok(Content::Email(raw)) => Message::parse(raw, MIME),
        other => panic!("{other:?}"),
    };
    read(name, bytes).into_iter().map(parse).collect()
}

fn message(bytes: impl AsRef<[u8]>) -> Message {
    messages("a.eml", bytes).remove(0)
}

#[test]
fn a_message_reads_the_same_however_it_was_saved() {
    let crlf = CLEAN.replace('\n', "\r\n");
    let variants: [Vec<u8>; 9] = [
        CLEAN.into(),
        crlf.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{crlf}").into(),
        format!("\r\n\r\n{crlf}").into(),
        format!("From zoe@example.com Tue Jan  6 10:00:00 2026\n{CLEAN}\n").into(),
        format!("\u{feff}From - Tue Jan 06 10:00:00 2026\r\n{crlf}").into(),
        format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        WINDOWS_1252.encode(CLEAN.trim_end()).0.into(),
    ];
    for (index, bytes) in variants.iter().enumerate() {
        for name in ["a.eml", "A.EML", "a.txt", "a"] {
            let [message] = &messages(name, bytes)[..] else { panic!("variant {index} as {name}") };
            let (from, file) = (message.from.as_ref().unwrap(), &message.attachments[0]);
            assert_eq!(
                (&*from.name, &*from.address, &*message.subject, &*message.text[0], &*file.name, &file.bytes[..]),
                ("Zoë", "zoe@example.com", "Crème brûlée for two", "Voilà, 1=2", "menü.bin", &[0, 1, 2, 255][..]),
                "variant {index} as {name}"
            );
        }
    }
}

#[test]
fn raw_headers_and_bodies_in_legacy_charsets_read_with_or_without_a_label() {
    let cases: [(&Encoding, &str); 5] = [
        (WINDOWS_1251, "Счёт на оплату за январь"),
        (KOI8_R, "Договор поставки готов к подписанию"),
        (SHIFT_JIS, "請求書のご案内をお送りします"),
        (ISO_2022_JP, "請求書のご案内をお送りします"),
        (GBK, "请查收本月的发票和合同"),
    ];
    for (encoding, text) in cases {
        for label in [format!("; charset={}", encoding.name()), "; charset=us-ascii".into(), String::new()] {
            let read = message(
                encoding
                    .encode(&format!("From: a@example.com\nSubject: {text}\nContent-Type: text/plain{label}\n\n{text}"))
                    .0,
            );
            assert_eq!((&*read.subject, &*read.text[0]), (text, text), "{} {label}", encoding.name());
        }
    }
}

#[test]
fn an_mbox_splits_at_separators_only() {
    let mbox = "From a@x Tue Jan  6 10:00:00 2026\nSubject: One\n\n>From here\n>>From there\n\nFrom now on, at 10:30, we meet\nin the hall.\n\n\
        From b@x\nSubject: Two\n\nText\nFrom c@x Tue Jan  6 10:00:00 2026\nSubject: Three\n\nEnd";
    let read = messages("mail", mbox);
    assert_eq!(read.iter().map(|message| &*message.subject).collect::<Vec<_>>(), ["One", "Two", "Three"]);
    assert_eq!(read[0].text, ["From here\n>From there\n\nFrom now on, at 10:30, we meet\nin the hall.\n"]);
    assert_eq!(messages("one.eml", mbox).len(), 1);
}

#[test]
fn what_is_not_mail_is_a_file_unless_it_is_named_as_mail() {
    assert_eq!(read("notes.txt", "Date: tomorrow\nBuy tea"), [Ok(Content::File("Date: tomorrow\nBuy tea".into()))]);
    assert_eq!(read("a.eml", "Buy tea"), [Err("it is named as mail but does not start with mail headers".into())]);
    assert_eq!(read("a.bin", vec![0; 1_000_001]), [Err("it is larger than the limit of 1 MB for a file".into())]);
}

#[test]
fn attachments_keep_the_bytes_that_a_client_would_save() {
    let attached = |headers: &str, body: &[u8]| {
        message([format!("From: a@x\nContent-Disposition: attachment\n{headers}\n\n").as_bytes(), body].concat())
            .attachments[0]
            .bytes
            .clone()
    };
    assert_eq!(attached("Content-Type: text/csv; charset=windows-1251", b"\xd1\xf7"), b"\xd1\xf7"[..]);
    for base64 in ["TVqQAA==", "TV*qQ\n!AA", "TQ==WpAA", "TVqQAA==\n\n-- \nThe list's footer"] {
        assert_eq!(attached("Content-Transfer-Encoding: Base64 ", base64.as_bytes()), b"MZ\x90\0"[..], "{base64}");
    }
}

#[test]
fn attachments_of_attached_mail_are_found_but_its_text_is_not_the_body() {
    let read = message(format!(
        "From: a@x\nContent-Type: multipart/mixed; boundary=bb\n\n--bb\n\nOuter\n--bb\nContent-Type: message/rfc822\n\n{CLEAN}"
    ));
    assert_eq!(read.attachments.iter().map(|file| &*file.name).collect::<Vec<_>>(), ["", "menü.bin"]);
    assert_eq!(read.text, ["Outer"]);
}

#[test]
fn endless_nesting_or_parts_stop_at_a_named_limit() {
    let nested = message("Content-Type: message/rfc822\n\n".repeat(10_000));
    assert_eq!(nested.limit_reached.unwrap(), "its parts are nested more than 50 deep");
    let wide = |parts| {
        message("Content-Type: multipart/mixed; boundary=b\n\n".to_owned() + &"--b\n\nx\n".repeat(parts)).limit_reached
    };
    assert_eq!((wide(100), wide(101)), (None, Some("it has more than 100 parts".into())));
}

#[test]
fn a_long_base_is_repeated_only_so_often_and_hides_no_whole_address() {
    for (kinds, expected) in [(200, 161), (1, 2)] {
        let anchors = Vec::from_iter((0..200).map(|number| format!("<a href={}>Tea</a>", number % kinds))).concat();
        let base = format!("<base href='https://tea.example/{}/'>", "a".repeat(100_000));
        let page = format!("Content-Type: text/html\n\n{base}{anchors}<a href=https://last.example/>");
        let found = postern_mail::links::find(&Message::parse(page.into(), MIME), 5000);
        assert_eq!((found.links.len(), found.is_cut), (expected, true));
        assert_eq!(found.links[expected - 1].url, "https://last.example/");
    }
}

#[test]
fn links_are_cut_only_when_there_are_more_distinct_ones_than_the_limit() {
    let message = Message::parse("\nhttps://a.example/ https://b.example/ https://a.example/".into(), MIME);
    let found = |limit| postern_mail::links::find(&message, limit);
    assert_eq!([1, 2].map(|limit| (found(limit).links.len(), found(limit).is_cut)), [(1, true), (2, false)]);
}
