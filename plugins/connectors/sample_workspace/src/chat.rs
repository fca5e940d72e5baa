//! The company's chat. The card numbers are ones published for testing.

use postern_plugin_sdk::{
    Change, ChatMessage, ChatPlace, Error, Hint, Hold, Kind, Result, Value, json, object,
    time::{DAY, MINUTE},
};

use crate::{drive::LIVE_DAYS, memory, people::*};

#[derive(Clone, Copy)]
pub struct Channel {
    name: &'static str,
    is_public: bool,
    shared_with: Option<&'static str>,
}

const GENERAL: Channel = Channel { name: "general", is_public: true, shared_with: None };
const SOURCING: Channel = Channel { name: "sourcing", ..GENERAL };
const WHOLESALE: Channel = Channel { name: "wholesale", ..GENERAL };
const ACCOUNTS: Channel = Channel { name: "finance", is_public: false, shared_with: None };
pub const FREIGHT: Channel =
    Channel { name: "bluewake-freight", is_public: false, shared_with: Some("Bluewake Freight") };

pub const MANIFEST_MESSAGE: &str = "bluewake-freight/manifest";

/// Each has its channel, a word that names it there, its sender and its age in days. The oldest of a day is first.
const MESSAGES: [(Channel, &str, Person, i64, &str); 25] = [
    (GENERAL, "record", DANA, 24, "Our best month yet: 11,400 orders, and not one gift box late. Thank you all."),
    (GENERAL, "cake", OWEN, 24, "The warehouse accepts thanks in the form of cake."),
    (GENERAL, "rota", INGRID, 18, "The holiday rota is up: https://paperloft.example/d/holiday-rota"),
    (GENERAL, "tin", CHLOE, 10, "Three tin designs are on the kitchen table. Vote with a teaspoon."),
    (GENERAL, "vote", TOMAS, 10, "The green one. It will look right on a café shelf."),
    (
        GENERAL,
        "warning",
        SAMIR,
        4,
        "Someone tried to guess all our passwords last night. Tell me if you see anything odd.",
    ),
    (
        SOURCING,
        "prices",
        YUKI,
        21,
        "Mistvale's prices are in: a little up on last spring, and picking starts in March.",
    ),
    (SOURCING, "room", OWEN, 21, "I can clear two bays by then."),
    (SOURCING, "air", YUKI, 11, "We are taking both lots. The whole leaf comes by air."),
    (SOURCING, "cost", MARCUS, 11, "Air is fine this once. Please put it on the buying list."),
    (WHOLESALE, "almaty", NATALIA, 16, "Алматы: two distributors want samples. Do we have Russian labels left?"),
    (WHOLESALE, "paris", CHLOE, 8, "La commande de Paris est confirmée : 60 boîtes pour février."),
    (WHOLESALE, "kettle", TOMAS, 8, "The Copper Kettle is opening a second café and doubling its order."),
    (WHOLESALE, "well-done", DANA, 8, "Lovely news. Send Rosa something for the opening."),
    (WHOLESALE, "orders", TOMAS, 1, "I made a link to the phone orders, so that I can open them at the fair."),
    (ACCOUNTS, "credit", PRIYA, 5, "Found the missing freight credit. It was booked to packaging."),
    (ACCOUNTS, "closed", MARCUS, 5, "Then the books are closed. I will tell the auditors."),
    (ACCOUNTS, "stand", MARCUS, 2, "For the stand, use the fairs card: 5105 1051 0510 5100, expires 10/27."),
    (ACCOUNTS, "locked", PRIYA, 1, "Has anyone else stopped getting replies from suppliers?"),
    (FREIGHT, "arrival", FEMKE, 3, "BW-48213 has docked in Rotterdam. Could you send the manifest for customs?"),
    (FREIGHT, "manifest", OWEN, 3, "Here it is: four pallets."),
    (FREIGHT, "storage", FEMKE, 2, "Customs kept it overnight, so there is a storage fee of EUR 140."),
    (FREIGHT, "card", OWEN, 2, "Put it on our card, please: 4012 8888 8888 1881, expires 04/28."),
    (FREIGHT, "invoice", FEMKE, 2, "Better not to post that here. I will send an invoice."),
    (FREIGHT, "released", FEMKE, 1, "The pallets are released, and will reach you tomorrow."),
];

impl Channel {
    pub fn place(&self) -> ChatPlace {
        ChatPlace {
            team_id: Some("fernhollow".into()),
            channel_id: Some(self.name.into()),
            conversation_id: None,
            channel_name: format!("#{}", self.name),
            is_public: self.is_public,
            is_external: self.shared_with.is_some(),
        }
    }

    fn id_of(&self, word: &str) -> String {
        format!("{}/{word}", self.name)
    }
}

pub fn changes() -> Vec<Change> {
    let hint = |(channel, word, _, days_old, _): (Channel, _, _, i64, _)| {
        Change::Stale(Hint::new(Kind::Message, channel.id_of(word), days_old > LIVE_DAYS, Value::Null))
    };
    MESSAGES.map(hint).into()
}

pub fn read(id: &str) -> Result<Change> {
    let index = MESSAGES.iter().position(|(channel, word, ..)| channel.id_of(word) == id);
    let index = index.ok_or_else(|| Error::gone("the sample has no such message"))?;
    let ((channel, _, sender, days_old, text), hold) = (MESSAGES[index], memory::hold_on(id)?);
    Ok(Change::Message(Box::new(ChatMessage {
        provider_id: id.into(),
        sender: sender.party(),
        text: if hold.is_some() { Hold::NOTICE } else { text }.into(),
        chat: channel.place(),
        sent_at: memory::start()? - days_old * DAY - (MESSAGES.len() - index) as i64 * 4 * MINUTE,
        is_tombstoned: hold.is_some(),
        is_backfill: days_old > LIVE_DAYS,
        particulars: object(
            json!({ "home": channel.place().channel_name, "hold": hold, "shared_with": channel.shared_with }),
        ),
        ..ChatMessage::default()
    })))
}
