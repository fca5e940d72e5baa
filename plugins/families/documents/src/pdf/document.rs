//! Every object of a PDF, found by reading it through: readers repair a wrong cross-reference table, so it proves nothing.

use std::collections::BTreeMap;

use memchr::memmem;

use super::{
    crypt::Key,
    filters,
    objects::{self, Found, MAX_OBJECTS, find_objects, too_deep, too_many},
    syntax::{NULL, Object, Parser},
};
use crate::{
    allowance::Allowance,
    gap::{Gap, Step},
};

const MAX_SETTINGS: usize = 32;

pub struct Document<'a> {
    bytes: &'a [u8],
    /// Those that a later version replaces too.
    pub objects: Vec<Object>,
    latest: BTreeMap<u32, usize>,
    /// How many are not packed in a stream.
    written_out: usize,
    trailers: Vec<Object>,
    key: Option<Key>,
    /// The number and generation of each stream, by where it starts: its key depends on them.
    owners: BTreeMap<usize, (u32, u32)>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], allowance: &mut Allowance) -> Step<Self> {
        let found = find_objects(bytes, allowance);
        if found.is_empty() {
            return Err(Gap::damaged("it holds no objects"));
        }
        let trailers = find_trailers(bytes, &found);
        let (key, written_out) = (find_key(&trailers, &found, allowance)?, found.len());
        let (latest, owners) = Default::default();
        let mut document = Self { bytes, objects: Vec::new(), latest, written_out, trailers, key, owners };
        for (id, mut object) in found {
            if let Some(key) = &document.key {
                key.decrypt_strings(id, &mut object);
            }
            document.owners.extend(object.stream().map(|stream| (stream.start, id)));
            if object.is_object_stream()
                && let Err(gap) = document.add_packed(&object, allowance)
            {
                allowance.note(gap);
            }
            document.add(id.0, object);
        }
        Ok(document)
    }

    fn add(&mut self, number: u32, object: Object) {
        self.latest.insert(number, self.objects.len());
        self.objects.push(object);
    }

    fn add_packed(&mut self, stream: &Object, allowance: &mut Allowance) -> Step {
        let bytes = self.content(stream, allowance)?;
        let first = self.get(stream, "First").count().unwrap_or(0).min(bytes.len());
        let mut index = Parser::new(&bytes[..first], 0).map_while(|number| number.count());
        let known = self.objects.len();
        while let (Some(number), Some(offset)) = (index.next(), index.next()) {
            if self.objects.len() >= MAX_OBJECTS {
                return Err(too_many());
            }
            let start = first.saturating_add(offset);
            let mut parser = Parser::new(&bytes, start);
            self.add(number as u32, parser.next().unwrap_or_default());
            // Entries may all point at one large object.
            allowance.spend((parser.at - start).saturating_mul(4))?;
            if parser.is_too_deep {
                allowance.note(too_deep());
            }
        }
        if self.objects.len() == known && stream.get("N").count() != Some(0) {
            return Err(Gap::damaged("one of its streams of objects cannot be read"));
        }
        Ok(())
    }

    /// The last one that leads to pages.
    pub fn trailer(&self) -> Option<&Object> {
        self.trailers.iter().find(|trailer| !self.get(self.get(trailer, "Root"), "Pages").is_null())
    }

    /// Whether a cross-reference table could point a reader at an object inside a stream, a string or a comment.
    pub fn may_hide_objects(&self) -> bool {
        objects::starts(self.bytes).count() > self.written_out
    }

    pub fn resolve<'b>(&'b self, object: &'b Object) -> &'b Object {
        match object {
            Object::Reference(number) => self.latest.get(number).map_or(&NULL, |&at| &self.objects[at]),
            direct => direct,
        }
    }

    pub fn get<'b>(&'b self, object: &'b Object, key: &str) -> &'b Object {
        self.resolve(object.get(key))
    }

    /// A stream's bytes, decrypted but not decoded, or a string's.
    pub fn stored(&self, object: &Object, allowance: &mut Allowance) -> Step<Vec<u8>> {
        let Some(stream) = object.stream() else { return Ok(object.bytes().into()) };
        allowance.spend(stream.len())?;
        Ok(match (&self.key, self.owners.get(&stream.start)) {
            (Some(key), Some(&id)) => key.decrypt_stream(id, object, &self.bytes[stream]),
            _ => self.bytes[stream].to_vec(),
        })
    }

    /// The same, decoded. A picture stays in its own format.
    pub fn content(&self, object: &Object, allowance: &mut Allowance) -> Step<Vec<u8>> {
        let mut bytes = self.stored(object, allowance)?;
        for (at, filter) in self.get(object, "Filter").items().iter().enumerate() {
            let parameters = self.get(object, "DecodeParms").items().get(at).map_or(&NULL, |item| self.resolve(item));
            bytes = filters::decode(self.resolve(filter).bytes(), parameters, bytes, allowance)?;
        }
        Ok(bytes)
    }
}

/// The latest first.
fn find_trailers(bytes: &[u8], found: &Found) -> Vec<Object> {
    let tables = memmem::rfind_iter(bytes, b"trailer").take(8).filter_map(|at| Parser::new(bytes, at + 7).next());
    let streams = found.iter().rev().map(|(_, object)| object).filter(|object| object.get("Type").bytes() == b"XRef");
    tables.chain(streams.cloned()).collect()
}

fn find_key(trailers: &[Object], found: &Found, allowance: &mut Allowance) -> Step<Option<Key>> {
    let Some(trailer) = trailers.iter().find(|trailer| !trailer.get("Encrypt").is_null()) else { return Ok(None) };
    let resolve = |object: &Object| match object {
        Object::Reference(number) => found.iter().rfind(|(id, _)| id.0 == *number).map_or(&NULL, |(_, it)| it).clone(),
        direct => direct.clone(),
    };
    let settings = resolve(trailer.get("Encrypt"));
    let entries = settings.entries().iter().take(MAX_SETTINGS).map(|(key, value)| (key.clone(), resolve(value)));
    let (settings, ids) = (Object::Dictionary(entries.collect(), None), resolve(trailer.get("ID")));
    let file_id = ids.items().first().unwrap_or(&NULL).bytes();
    allowance.unlock(Some(""), |password, _| Ok(Key::new(&settings, file_id, password))).map(Some)
}
