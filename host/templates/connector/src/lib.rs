mod service;

use postern_plugin_sdk::{
    Ability, ActInput, ActOutput, Action, Change, Connection, ConnectionReport, Connector, Error, NewEmail, Page,
    Person, Result, Stream, SyncInput, export, json,
};
use service::{Mailbox, Service};

struct Plugin;

export!(connector: Plugin);

impl Connector for Plugin {
    fn test_connection(connection: Connection) -> Result<ConnectionReport> {
        let count = Service::new(&connection)?.mailboxes()?.len();
        let summary = format!("Signed in. Mailboxes: {count}.");
        Ok(ConnectionReport { summary, actions: [Ability::Quarantine].into(), warnings: Vec::new() })
    }

    fn discover(connection: Connection) -> Result<Vec<Stream>> {
        let stream = |Mailbox { id, name, address }| Stream {
            owner: Some(Person { name, addresses: vec![address.to_lowercase()] }),
            ..Stream::new(id, address)
        };
        Ok(Service::new(&connection)?.mailboxes()?.into_iter().map(stream).collect())
    }

    /// The host stores a page and its cursor together, so a restart loses and repeats nothing.
    fn sync(input: SyncInput) -> Result<Page> {
        let service = Service::new(&input.connection)?;
        let after = input.cursor["after"].as_str().unwrap_or_default();
        let is_backfill = input.cursor["caught_up"] != true;
        let listing = service.list(&input.stream.id, after, input.backfill_since.unwrap_or(0))?;

        let mut changes = Vec::new();
        for message in listing.messages {
            let (provider_id, received_at) = (message.id, Some(message.received_at));
            changes.push(match service.download(&provider_id)? {
                Some(content) => Change::Email(NewEmail::new(provider_id, content, received_at, is_backfill)),
                None => Change::Skipped { provider_id, reason: "it was deleted meanwhile".into() },
            });
        }

        let has_more = listing.remaining > 0;
        let cursor = json!({ "after": listing.next, "caught_up": !is_backfill || !has_more });
        Ok(Page { changes, cursor, has_more, remaining: Some(listing.remaining) })
    }

    fn act(input: ActInput) -> Result<ActOutput> {
        let service = Service::new(&input.connection)?;
        let mut output = ActOutput::default();
        match input.action {
            Action::PrepareHold { provider_id, .. } => output.receipt = json!({ "id": provider_id }),
            Action::Hold { provider_id, .. } => service.set_hidden(&provider_id, true)?,
            Action::Restore { receipt, .. } => {
                let id = receipt["id"].as_str().ok_or_else(|| Error::invalid("the receipt names no message"))?;
                service.set_hidden(id, false)?;
                output.provider_id = Some(id.into());
            }
            // Only what the manifest's `actions` name is ever sent.
            _ => return Err(Error::invalid("this service has no such action")),
        }
        Ok(output)
    }
}
