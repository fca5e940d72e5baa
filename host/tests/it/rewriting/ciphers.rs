//! Files that independent tools have encrypted open with the right password, and with no other.

use std::{
    io::{Cursor, Write},
    process::Command,
};

use ms_offcrypto_writer::Ecma376AgileWriter;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{cleaning::workshop::Workshop, verdict_with};
use crate::support::eicar;

const PASSWORD: &str = "Tea4two-Biscuit";

/// Each file holds the test file, so only one that was really opened is called malware.
async fn opens_only_with_its_password(name: &str, bytes: &[u8]) {
    assert_eq!(verdict_with(name, bytes, PASSWORD).await, "malware", "{name}");
    assert_eq!(verdict_with(name, bytes, "Tea4two-biscuit").await, "not_scanned", "{name}");
}

#[tokio::test]
async fn archives() {
    let Some(workshop) = Workshop::new() else { return };
    let seven_zip = if Command::new("7zz").output().is_ok() { "7zz" } else { "7z" };
    workshop.write("test.txt", &eicar());
    for (name, method) in [
        ("old.zip", "-mem=ZipCrypto"),
        ("short.zip", "-mem=AES128"),
        ("long.zip", "-mem=AES256"),
        ("named.7z", "-ms=off"),
        ("nameless.7z", "-mhe=on"),
    ] {
        workshop.command(&format!("{seven_zip} a -p{PASSWORD} {method} {name} plain.docx plain.pdf test.txt"));
        opens_only_with_its_password(name, &workshop.read(name)).await;
    }
}

#[tokio::test]
async fn pdfs() {
    let Some(workshop) = Workshop::new() else { return };
    workshop.write("test.txt", &eicar());
    workshop.command("qpdf --add-attachment test.txt -- --object-streams=generate plain.pdf carrier.pdf");
    for (name, method) in [
        ("r2.pdf", "40"),
        ("r3.pdf", "128 --use-aes=n"),
        ("r4.pdf", "128 --use-aes=y"),
        ("r5.pdf", "256 --force-R5"),
        ("r6.pdf", "256"),
    ] {
        workshop
            .command(&format!("qpdf --allow-weak-crypto --encrypt {PASSWORD} owner {method} -- carrier.pdf {name}"));
        opens_only_with_its_password(name, &workshop.read(name)).await;
    }
}

#[tokio::test]
async fn office_documents() {
    let Some(workshop) = Workshop::new() else { return };
    let mut document = ZipWriter::new_append(Cursor::new(workshop.read("plain.docx"))).unwrap();
    document.start_file("word/embeddings/test.txt", SimpleFileOptions::default()).unwrap();
    document.write_all(&eicar()).unwrap();
    let mut encrypting = Ecma376AgileWriter::create(&mut rand::rng(), PASSWORD, Cursor::new(Vec::new())).unwrap();
    encrypting.write_all(document.finish().unwrap().get_ref()).unwrap();
    opens_only_with_its_password("figures.docx", encrypting.into_inner().unwrap().get_ref()).await;
}
