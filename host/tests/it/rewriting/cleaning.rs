//! Cleaned attachments open in independent readers, with their text and without their active content.

pub(super) mod workshop;

use std::io::Cursor;

use serde_json::{Value, json};
use zip::ZipArchive;

use self::workshop::{PYTHON, Workshop};
use super::cleaned;
use crate::support::{Database, TestApp, mail_with_attachment};

/// Replaces the file with what the gateway delivers, in which a scan must no longer find anything active.
async fn clean(workshop: &Workshop, name: &str) {
    let original = workshop.read(name);
    let delivered = cleaned(name, &original).await.unwrap_or_else(|| panic!("{name} was not cleaned"));
    let app = TestApp::start(Database::Sqlite).await;
    let is_active = |details: &Value| {
        ["\"macro_hashes\"", "\"active_content\"", "\"file_names\""].iter().any(|key| details.to_string().contains(key))
    };
    let before = app.acme.scan(mail_with_attachment("Before", name, &original)).await;
    assert!(is_active(&before), "{before}");
    let after = app.acme.scan(mail_with_attachment("After", name, &delivered)).await;
    assert!(after["verdict"] == "clean" && !is_active(&after), "{after}");
    workshop.write(name, &delivered);
}

/// Cleans it, and gives what `read_document.py` finds.
async fn clean_office(workshop: &Workshop, name: &str) -> Value {
    clean(workshop, name).await;
    let read: Value =
        serde_json::from_str(&workshop.run(PYTHON, &["-c", include_str!("cleaning/read_document.py"), name])).unwrap();
    assert!(read["type"].as_str().unwrap().contains("macroEnabled"), "its type no longer suits its name");
    for (part, content) in read["parts"].as_object().unwrap() {
        assert!(!["vba", "embeddings", "activeX", "macrosheets"].iter().any(|word| part.contains(word)), "{part}");
        for word in ["notepad", "oleObj", "OLEObject", "attachedTemplate", "Auto_Open", "ppaction"] {
            assert!(!content.as_str().unwrap_or_default().contains(word), "{part} has {word}");
        }
    }
    read
}

#[tokio::test]
async fn a_text_keeps_its_words_its_other_fields_and_its_other_parts() {
    let Some(workshop) = Workshop::new() else { return };
    let styles = || {
        let mut archive = ZipArchive::new(Cursor::new(workshop.read("active.docm"))).unwrap();
        archive.by_name("word/styles.xml").map(|entry| (entry.crc32(), entry.compressed_size())).unwrap()
    };
    let before = styles();
    let read = clean_office(&workshop, "active.docm").await;
    assert_eq!(read["text"], json!(["Quarterly figures", "Simple value", "Last value", "Page 1"]));
    let body = read["parts"]["word/document.xml"].as_str().unwrap();
    assert!(body.contains(">PAGE<") && body.matches("<w:fldChar ").count() == 3, "{body}");
    assert_eq!(styles(), before);
}

#[tokio::test]
async fn a_workbook_keeps_its_cells_its_sheets_and_its_links_to_other_workbooks() {
    let Some(workshop) = Workshop::new() else { return };
    let rows = json!([["Quarterly figures", "a|b", "=A1&\"|\""], [null, "=[1]Prices!A1+Sales[2]", null]]);
    assert_eq!(clean_office(&workshop, "active.xlsm").await["text"], json!({ "Sheet": rows, "Macro1": [] }));
}

#[tokio::test]
async fn a_slide_keeps_its_words_and_the_picture_of_its_object() {
    let Some(workshop) = Workshop::new() else { return };
    let read = clean_office(&workshop, "active.pptm").await;
    assert_eq!(read["text"], json!(["Quarterly figures"]));
    let slide = read["parts"]["ppt/slides/slide1.xml"].as_str().unwrap();
    assert!(slide.contains(r#"id="3" name="Preview""#) && !slide.contains("graphicFrame"), "{slide}");
}

#[tokio::test]
async fn a_pdf_keeps_its_words_and_links_and_no_revision_or_stream_holds_what_was_removed() {
    let Some(workshop) = Workshop::new() else { return };
    workshop.command("qpdf --object-streams=generate --linearize active.pdf packed.pdf");
    workshop
        .run("qpdf", &["--encrypt", "", "owner", "256", "--cleartext-metadata", "--", "active.pdf", "restricted.pdf"]);
    for name in ["active.pdf", "packed.pdf", "restricted.pdf", "revised.pdf"] {
        clean(&workshop, name).await;
        workshop.run("qpdf", &["--check", name]);
        assert_eq!(workshop.run("pdftotext", &[name, "-"]).trim(), "Quarterly figures", "{name}");
        let objects = workshop.run("qpdf", &["--qdf", "--preserve-unreferenced", name, "-"]);
        for word in ["hidden", "JavaScript", "Launch", "XFA", "Embedded", "FileAttachment", "RichMedia"] {
            assert!(!objects.contains(word), "{name} has {word}: {objects}");
        }
        assert_eq!(objects.contains("https://kept.example/"), name != "revised.pdf");
        assert_eq!(String::from_utf8_lossy(&workshop.read(name)).matches("%%EOF").count(), 1);
    }
}

#[tokio::test]
async fn a_file_with_nothing_to_remove_is_delivered_as_it_came() {
    let Some(workshop) = Workshop::new() else { return };
    for name in ["plain.docx", "plain.xlsx", "plain.pdf"] {
        assert!(cleaned(name, &workshop.read(name)).await.is_none(), "{name} was changed");
    }
}
