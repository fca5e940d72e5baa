//! Who can reach a file: its owner, whoever is in its channels, and with a public link everybody.

use postern_plugin_sdk::{Fields, Holder, Party, Permission, Result, Value, json, object};
use serde::{Deserialize, Serialize};

use crate::{
    api::{Api, Token},
    channels::Channel,
    people::{self, Member},
};

pub const PUBLIC_LINK: &str = "public_link";
/// Of each channel that is shared with another organisation.
const MAX_MEMBERS: usize = 200;

/// A channel that has the file, and the first message that carried it there.
#[derive(Serialize, Deserialize)]
pub struct Share {
    pub channel: String,
    pub ts: Option<String>,
    pub thread: Option<String>,
}

/// The oldest first.
pub fn shares(file: &Value) -> Vec<Share> {
    let detailed =
        ["shares/public", "shares/private"].into_iter().filter_map(|path| file.at(path).as_object()).flatten();
    let mut shares = Vec::from_iter(detailed.map(|(channel, messages)| Share {
        channel: channel.clone(),
        ts: messages[0].optional("ts"),
        thread: messages[0].optional("thread_ts").filter(|thread| thread != messages[0].text("ts")),
    }));
    shares.sort_by(|one, other| one.ts.cmp(&other.ts));
    for channel in ["channels", "groups", "ims"].into_iter().flat_map(|list| file.texts(list)) {
        if shares.iter().all(|share| share.channel != channel) {
            shares.push(Share { channel, ts: None, thread: None });
        }
    }
    shares
}

fn viewer(id: String, holder: Holder, party: Party) -> Permission {
    let fields = object(json!({ "canView": true, "canDownload": true, "canEdit": false, "canDelete": false }));
    Permission { id, holder, party, role: "viewer".into(), fields, ..Permission::default() }
}

pub fn permissions(api: &Api, file: &Value, owner: &Member, channels: &[Channel]) -> Result<Vec<Permission>> {
    let mut all = vec![Permission {
        role: "owner".into(),
        is_owner: true,
        is_external: Some(owner.is_outsider),
        fields: object(
            json!({ "canView": true, "canDownload": true, "canEdit": file.flag("editable"), "canDelete": true }),
        ),
        ..viewer("owner".into(), Holder::User, owner.party.clone())
    }];
    // Not `is_public`, which says only that it is in a public channel.
    if file.flag("public_url_shared") {
        all.push(Permission { is_link: true, ..viewer(PUBLIC_LINK.into(), Holder::Anyone, Party::default()) });
    }
    for channel in channels {
        let inherited = |holder, party: Party| Permission {
            is_external: Some(channel.is_shared),
            inherited_from: Some(channel.name.clone()),
            ..viewer(format!("{}/{}", channel.id, party.id), holder, party)
        };
        all.push(inherited(
            Holder::Group,
            Party { id: channel.id.clone(), name: channel.name.clone(), email: String::new() },
        ));
        all.extend(outsiders(api, channel)?.into_iter().map(|party| inherited(Holder::User, party)));
    }
    Ok(all)
}

fn outsiders(api: &Api, channel: &Channel) -> Result<Vec<Party>> {
    let mut ids = Vec::new();
    if channel.is_shared {
        let paged = api.each_page(
            Token::Bot,
            "conversations.members",
            &[("channel", &channel.id), ("limit", "200")],
            |page| {
                ids.extend(page.texts("members"));
                ids.len() < MAX_MEMBERS
            },
        )?;
        paged.map_err(|refusal| refusal.error())?;
    }
    let members = ids.iter().map(|id| people::find(api, id)).collect::<Result<Vec<_>>>()?;
    Ok(members.into_iter().filter(|member| member.is_outsider).map(|member| member.party).collect())
}
