//! The anti-phishing engine: a message is read once, each check adds signals, and the score turns them into a result.
//! What is not phishing may still be spam or graymail.

mod attachments;
mod bait;
mod brands;
mod checks;
mod domain;
mod fold;
mod graymail;
mod html;
mod identity;
mod imitation;
mod links;
mod lists;
mod message;
mod names;
mod organisation;
mod owners;
mod partners;
mod people;
mod phrases;
mod risk;
mod score;
mod spam;
mod wording;

use postern_plugin_sdk::{Engine, LearnInput, Result, ScanInput, ScanOutput};

use crate::{message::Message, organisation::Organisation};

struct AntiPhishing;

impl Engine for AntiPhishing {
    fn scan(input: ScanInput) -> Result<ScanOutput> {
        let message = Message::read(input.email()?)?;
        let organisation = Organisation::of(&input.tenant)?;
        let (harm, mut findings) = score::judge(checks::run(&message, &organisation));
        let result = if let Some(harm) = harm {
            harm
        } else if let Some(finding) = spam::check(&message)? {
            findings.insert(0, finding);
            "spam"
        } else if let Some(finding) = graymail::check(&message, &organisation) {
            findings.insert(0, finding);
            "graymail"
        } else {
            "clean"
        };
        Ok(ScanOutput::new(result, findings))
    }

    fn learn(input: LearnInput) -> Result<()> {
        spam::learn(&Message::read(&input.email)?, input.is_spam, input.forget)
    }
}

fn read_data() {
    lists::read_all();
    brands::all();
    phrases::combinations();
}

postern_plugin_sdk::export!(engine: AntiPhishing);
postern_plugin_sdk::export!(prepare: read_data);
