//! Compound files: binary Office documents, Outlook messages, installers and embedded objects.

use postern_plugin_sdk::File;

use super::{
    compound::{Compound, Stream},
    encryption, excel, powerpoint, rtf, vba, word,
};
use crate::{
    archives::zip,
    bytes::{Cursor, ansi, utf16},
    gap::{Gap, Step},
    haul::Haul,
    text,
};

const INSTALLER_CLASS: usize = 0x000c_1084;

pub fn open(outer: &File, haul: &mut Haul) -> Step {
    let bytes = outer.content.read_all()?;
    let mut file = Compound::parse(&bytes)?;
    let kinds = [
        ("worddocument", "doc"),
        ("workbook", "xls"),
        ("book", "xls"),
        ("powerpoint document", "ppt"),
        ("__properties_version1.0", "msg"),
    ];
    if file.class == INSTALLER_CLASS {
        haul.kind = "msi";
        return Err(Gap::unsupported("the files of an installer cannot be opened"));
    } else if let Some((_, kind)) = kinds.iter().find(|(stream, _)| file.find("", stream).is_some()) {
        haul.kind = kind;
    }
    if let Some(at) = file.streams.iter().position(|it| it.folder.is_empty() && it.name == "encryptedpackage") {
        haul.attempt(|haul| {
            let content = encryption::decrypt_package(&file, haul)?;
            zip::open(&File { content, ..outer.clone() }, haul)
        });
        file.streams.remove(at);
    }
    read_streams(&file, haul);
    Ok(())
}

/// A compound file within a document: either the document's own macros, or an object that becomes a child.
pub fn embedded(name: &str, bytes: &[u8], haul: &mut Haul) -> Step {
    match Compound::parse(bytes) {
        Ok(file) if file.find("vba/", "dir").is_some() => {
            read_streams(&file, haul);
            Ok(())
        }
        _ => haul.child(name, bytes),
    }
}

/// Embedded documents are storages with the same streams, so they are read in the same pass.
fn read_streams(file: &Compound, haul: &mut Haul) {
    for stream in &file.streams {
        haul.attempt(|haul| read_stream(file, stream, haul));
    }
}

fn read_stream(file: &Compound, stream: &Stream, haul: &mut Haul) -> Step {
    let read = |haul: &mut Haul| file.read(stream, haul);
    let line = |text: String, haul: &mut Haul| {
        haul.line(&text);
        Ok(())
    };
    match stream.name.as_str() {
        "encryptedpackage" | "encryptedsummary" => Err(Gap::encrypted()),
        "dir" if stream.folder.ends_with("vba/") => vba::read(file, stream, haul),
        "worddocument" => word::read(file, stream, haul),
        "workbook" => excel::read(&read(haul)?, haul),
        "book" => Err(Gap::unsupported("workbooks older than Excel 97 cannot be read")),
        "powerpoint document" => powerpoint::read(&read(haul)?, haul),
        "\u{1}ole10native" => read_native(Cursor::at(&read(haul)?, 4).0, haul),
        "\u{1}ole" => read_link(&read(haul)?, haul),
        "package" | "contents" => {
            let bytes = read(haul)?;
            haul.child(&stream.name, bytes.as_slice())
        }
        // An Outlook message has a stream for each property, named by its id and type.
        "__substg1.0_0037001f" | "__substg1.0_1000001f" => line(utf16(&read(haul)?), haul),
        "__substg1.0_0037001e" | "__substg1.0_1000001e" => line(ansi(&read(haul)?), haul),
        "__substg1.0_10090102" => rtf::open_compressed(&read(haul)?, haul),
        "__substg1.0_10130102" => read(haul).map(|html| text::html::read(&text::decode(&html), haul)),
        "__substg1.0_37010102" => {
            let mut property = |tag| file.read_named(&stream.folder, &format!("__substg1.0_{tag}"), haul).ok();
            let wide = ["3707001f", "3704001f"].into_iter().find_map(&mut property).map(|name| utf16(&name));
            let name = wide.or_else(|| ["3707001e", "3704001e"].into_iter().find_map(property).map(|name| ansi(&name)));
            let bytes = read(haul)?;
            haul.child(&name.unwrap_or_default(), bytes.as_slice())
        }
        _ => Ok(()),
    }
}

/// An object in its own program's format. That of the Packager wraps any file.
pub fn read_native(bytes: &[u8], haul: &mut Haul) -> Step {
    match packaged(Cursor(bytes)) {
        Ok((name, content)) if bytes.starts_with(&[2, 0]) => haul.child(&name, content),
        _ => haul.child("object", bytes),
    }
}

/// The label is only what the reader sees. The file is saved under the name in its path.
fn packaged(mut rest: Cursor<'_>) -> Step<(String, &[u8])> {
    let (_, label, _source, _) = (rest.u16()?, rest.terminated()?, rest.terminated()?, rest.u32()?);
    let path = ansi(rest.counted()?);
    let name = path.rsplit(['\\', '/']).next().filter(|name| !name.is_empty()).map_or_else(|| ansi(label), Into::into);
    Ok((name, rest.counted()?))
}

/// A linked object names its source with a URL moniker.
fn read_link(bytes: &[u8], haul: &mut Haul) -> Step {
    if let Some(url) = excel::moniker_url(bytes) {
        haul.remote("remote_object", &url);
    }
    Ok(())
}
