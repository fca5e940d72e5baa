//! Writes what the catalogue leads to, without what is active, as one revision with no object streams.

use std::{collections::BTreeMap, io::Write};

use postern_documents::{
    allowance::Allowance,
    gap::{Gap, Step},
    pdf::{document::Document, syntax::Object},
};

use super::active;

struct Writer<'a> {
    document: &'a Document<'a>,
    output: Vec<u8>,
    /// In the order of their new numbers, which start at 1.
    objects: Vec<&'a Object>,
    new_numbers: BTreeMap<u32, usize>,
}

pub fn write(document: &Document, version: &[u8], allowance: &mut Allowance) -> Step<Vec<u8>> {
    let mut writer = Writer { document, output: Vec::new(), objects: Vec::new(), new_numbers: BTreeMap::new() };
    let trailer = document.trailer().filter(|trailer| writer.is_kept(trailer.get("Root")));
    let trailer = trailer.ok_or_else(|| Gap::damaged("its catalogue is missing or damaged"))?;
    for key in ["Root", "Info", "ID"].into_iter().filter(|key| !trailer.get(key).is_null()) {
        writer.entry(key.as_bytes(), trailer.get(key))?;
    }
    let trailer = std::mem::replace(&mut writer.output, [b"%PDF-", version, b"\n%\xe2\xe3\xcf\xd3\n"].concat());
    let mut offsets = Vec::new();
    while let Some(&object) = writer.objects.get(offsets.len()) {
        offsets.push(writer.output.len());
        writeln!(writer.output, "{} 0 obj", offsets.len())?;
        writer.object(object, allowance)?;
        writer.output.extend(b"\nendobj\n");
    }
    let (table, size, mut output) = (writer.output.len(), offsets.len() + 1, writer.output);
    writeln!(output, "xref\n0 {size}\n0000000000 65535 f ")?;
    offsets.iter().try_for_each(|offset| writeln!(output, "{offset:010} 00000 n "))?;
    write!(output, "trailer\n<</Size {size}")?;
    output.extend(trailer);
    writeln!(output, ">>\nstartxref\n{table}\n%%EOF")?;
    Ok(output)
}

/// Of a repeated key only the last was judged, and some readers take the first.
fn distinct(dictionary: &Object) -> impl Iterator<Item = (&[u8], &Object)> {
    BTreeMap::from_iter(dictionary.entries().iter().map(|(key, value)| (key.as_slice(), value))).into_iter()
}

impl<'a> Writer<'a> {
    fn is_kept(&self, object: &Object) -> bool {
        let object = self.document.resolve(object);
        !object.is_object_stream() && active::of_object(self.document, object).is_none()
    }

    fn object(&mut self, object: &'a Object, allowance: &mut Allowance) -> Step {
        if object.stream().is_none() {
            return self.value(object);
        }
        let bytes = self.document.stored(object, allowance)?;
        write!(self.output, "<</Length {}", bytes.len())?;
        distinct(object).filter(|(key, _)| key != b"Length").try_for_each(|(key, value)| self.entry(key, value))?;
        self.output.extend(b">>\nstream\n");
        self.output.extend(bytes);
        self.output.extend(b"\nendstream");
        Ok(())
    }

    fn entry(&mut self, key: &[u8], value: &'a Object) -> Step {
        let is_active = active::of_entry(self.document, key, value).is_some() || !self.is_kept(value);
        if is_active || active::is_obsolete(self.document, key, value) {
            return Ok(());
        }
        self.name(key)?;
        self.output.push(b' ');
        self.value(value)
    }

    fn value(&mut self, value: &'a Object) -> Step {
        match value {
            Object::Number(number) if number.is_finite() => write!(self.output, "{number}")?,
            Object::Word(word) if matches!(&word[..], b"true" | b"false") => self.output.extend(word),
            Object::Null | Object::Number(_) | Object::Word(_) => self.output.extend(b"null"),
            Object::Name(name) => self.name(name)?,
            Object::String(bytes) => write!(self.output, "<{}>", hex::encode(bytes))?,
            Object::Array(items) => self.array(items)?,
            Object::Dictionary(..) => {
                self.output.extend(b"<<");
                distinct(value).try_for_each(|(key, value)| self.entry(key, value))?;
                self.output.extend(b">>");
            }
            Object::Reference(old) => {
                let number = self.new_numbers.entry(*old).or_insert_with(|| {
                    self.objects.push(self.document.resolve(value));
                    self.objects.len()
                });
                write!(self.output, "{number} 0 R")?;
            }
        }
        Ok(())
    }

    fn array(&mut self, items: &'a [Object]) -> Step {
        self.output.push(b'[');
        for (at, item) in items.iter().enumerate() {
            if self.is_kept(item) {
                self.value(item)?;
            } else if matches!(items[..at].last(), Some(Object::String(_))) {
                // A tree of names must keep its pairs.
                self.output.extend(b"null");
            }
            self.output.push(b' ');
        }
        self.output.push(b']');
        Ok(())
    }

    fn name(&mut self, name: &[u8]) -> Step {
        self.output.push(b'/');
        for &byte in name {
            if byte.is_ascii_graphic() && !b"#%()/<>[]{}".contains(&byte) {
                self.output.push(byte);
            } else {
                write!(self.output, "#{byte:02X}")?;
            }
        }
        Ok(())
    }
}
