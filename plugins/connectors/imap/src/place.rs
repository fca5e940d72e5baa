//! Where a message is, as the host remembers it: the stream's id and the message's.

use std::{fmt, str::FromStr};

use postern_plugin_sdk::{Error, Person, Result, Stream};

/// One folder of one mailbox.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub mailbox: String,
    pub folder: String,
}

impl Place {
    pub fn new(mailbox: &str, folder: &str) -> Self {
        Self { mailbox: mailbox.into(), folder: folder.into() }
    }

    pub fn of(stream: &Stream) -> Result<Self> {
        let (mailbox, folder) = stream.id.split_once('/').ok_or_else(|| Error::invalid("this is no IMAP stream"))?;
        Ok(Self::new(&mailbox.replace("%2F", "/").replace("%25", "%"), folder))
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.mailbox.replace('%', "%25").replace('/', "%2F"), self.folder)
    }

    /// The provider's id of a message of this stream that lies in `folder`, which after a move to junk is another.
    pub fn provider_id(&self, folder: &str, id: MessageId) -> String {
        if folder == self.folder { id.to_string() } else { format!("{id}/{folder}") }
    }

    /// The reverse of [`provider_id`](Self::provider_id).
    pub fn locate(&self, provider_id: &str) -> Result<(Self, MessageId)> {
        let (id, folder) = provider_id.split_once('/').unwrap_or((provider_id, &self.folder));
        Ok((Self::new(&self.mailbox, folder), id.parse()?))
    }

    pub fn stream(&self, owner: Option<Person>) -> Stream {
        let label = format!("{}: {}", self.mailbox, self.folder);
        Stream { owner, folder_name: Some(self.folder.clone()), ..Stream::new(self.id(), label) }
    }
}

/// A UID names a message only for as long as its folder's UIDVALIDITY stays the same.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MessageId {
    pub uid_validity: u32,
    pub uid: u32,
}

impl fmt::Display for MessageId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.uid_validity, self.uid)
    }
}

impl FromStr for MessageId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read =
            |(validity, uid): (&str, &str)| Some(Self { uid_validity: validity.parse().ok()?, uid: uid.parse().ok()? });
        text.split_once(':').and_then(read).ok_or_else(|| Error::invalid(format!("{text:?} is no IMAP message id")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_come_back_as_they_went() {
        let place = Place::new("a/b%2F@acme.example", "Projects/50%");
        assert_eq!(Place::of(&place.stream(None)).unwrap(), place);
        let id = MessageId { uid_validity: 7, uid: u32::MAX };
        assert_eq!(id.to_string().parse(), Ok(id));
        for folder in ["Projects/50%", "INBOX/Junk"] {
            assert_eq!(place.locate(&place.provider_id(folder, id)), Ok((Place::new(&place.mailbox, folder), id)));
        }
        assert!("7:1:*".parse::<MessageId>().is_err());
    }
}
