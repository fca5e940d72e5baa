//! The files as the host sees them: who can reach each now, and what has been done to it.

use postern_plugin_sdk::{
    Blob, Change, CloudFile, FetchInput, FileContent, FileEvent, Hint, Hold, Holder, Kind, Party, Permission, Result,
    Value, json, object,
    time::{DAY, HOUR, MINUTE},
};

use crate::{
    files::{self, Content, File, Role, Share},
    memory, people, sign_ins,
};

const ADDRESS: &str = "https://paperloft.example/d/";
const VERSION: &str = "1";
/// What is older stands for the time before the connection.
pub const LIVE_DAYS: i64 = 14;

/// A hint for each file, and the file events.
pub fn changes(start: i64) -> Vec<Change> {
    let files = files::all();
    let hint = |file: &File| Change::Stale(Hint::new(Kind::File, file.id(), file.days_old > LIVE_DAYS, Value::Null));
    files.iter().map(hint).chain(files.iter().flat_map(|file| events(file, start))).collect()
}

pub fn behind_link(url: &str) -> Option<File> {
    files::find(url.strip_prefix(ADDRESS)?).ok()
}

pub fn read(file: &File, input: &FetchInput) -> Result<Change> {
    let id = file.id();
    let (hold, updated_at) = (memory::hold_on(&id)?, updated_at(file, memory::start()?));
    let mut permissions = first_permissions(file);
    let mut revoked = memory::are_revoked(&id, permissions.iter().map(|one| one.id.as_str()))?.into_iter();
    let first_count = permissions.len();
    permissions.retain(|_| revoked.next() == Some(false));
    let removed = first_count - permissions.len();
    permissions.retain(|one| hold.is_none() || hold == Some(Hold::Vault) && one.is_owner);

    let (size, content) = match file.content {
        Content::Text(text) if input.has_version(VERSION) => (text.len() as u64, FileContent::Unchanged),
        Content::Text(text) => (text.len() as u64, FileContent::Bytes(Blob::write(text.as_bytes())?)),
        Content::TooLarge(size) => (size, FileContent::TooLarge),
        Content::Encrypted(size) => (size, FileContent::Encrypted),
    };
    let folder = match hold {
        None => file.folder.name,
        Some(Hold::Vault) => "Vault",
        Some(_) => "Quarantine",
    };
    Ok(Change::File(Box::new(CloudFile {
        version: VERSION.into(),
        content,
        name: file.name.into(),
        mime_type: mime_type(file.name).into(),
        size,
        url: Some(format!("{ADDRESS}{id}")),
        folder_name: Some(folder.into()),
        owner: file.owner.party(),
        created_at: Some(updated_at - DAY),
        updated_at: Some(updated_at),
        permissions,
        labels: file.label.filter(|_| input.wants_labels).map(Into::into).into_iter().collect(),
        places: vec![folder.into()],
        chat: file.posted.filter(|_| hold.is_none()).map(|(channel, _)| channel.place()),
        attached_to: file.posted.map(|(_, message)| message.into()),
        particulars: object(json!({ "home": file.folder.name, "hold": hold, "permissions_removed": removed })),
        provider_id: id,
        ..CloudFile::default()
    })))
}

fn updated_at(file: &File, start: i64) -> i64 {
    start - file.days_old * DAY - file.name.len() as i64 * 7 * MINUTE
}

fn mime_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("csv") => "text/csv",
        Some("md") => "text/markdown",
        Some("pdf") => "application/pdf",
        Some("mp4") => "video/mp4",
        _ => "text/plain",
    }
}

/// As they were before any action.
pub fn first_permissions(file: &File) -> Vec<Permission> {
    let own = [Share::With(file.owner, Role::Owner)].into_iter().chain(file.shares.iter().copied());
    let inherited = file.folder.shares.iter().map(|&share| (share, Some(file.folder.name)));
    own.map(|share| (share, None)).chain(inherited).enumerate().map(permission).collect()
}

fn permission((index, (share, folder)): (usize, (Share, Option<&str>))) -> Permission {
    let (holder, party, role) = match share {
        Share::With(person, role) => (Holder::User, person.party(), role),
        Share::WithTeam(team, role) => (Holder::Group, team.party(), role),
        Share::WithStockist(shop) => {
            let email = format!("orders@{shop}.example");
            (Holder::User, Party { id: shop.into(), name: email.clone(), email }, Role::Viewer)
        }
        Share::CompanyLink => (Holder::Domain, Party { name: people::DOMAIN.into(), ..Party::default() }, Role::Viewer),
        Share::PublicLink => (Holder::Anyone, Party::default(), Role::Viewer),
    };
    let (is_owner, can_edit) = (role == Role::Owner, role != Role::Viewer);
    let role = match role {
        Role::Owner => "owner",
        Role::Editor => "editor",
        Role::Viewer => "viewer",
    };
    Permission {
        id: index.to_string(),
        holder,
        party,
        role: role.into(),
        is_owner,
        is_link: matches!(holder, Holder::Domain | Holder::Anyone),
        inherited_from: folder.map(Into::into),
        fields: object(json!({ "canView": true, "canDownload": true, "canEdit": can_edit, "canDelete": is_owner })),
        ..Permission::default()
    }
}

/// Its owner makes it, edits it and shares it, and the first few who are given it download it.
fn events(file: &File, start: i64) -> Vec<Change> {
    let (owner, edited_at) = (file.owner.party(), updated_at(file, start));
    let mut story = vec![
        (edited_at - DAY, owner.clone(), "upload", "Uploaded it".to_owned()),
        (edited_at, owner.clone(), "edit", "Edited it".to_owned()),
    ];
    let direct = first_permissions(file).into_iter().filter(|one| !one.is_owner && one.inherited_from.is_none());
    for (step, Permission { holder, party, .. }) in (1..=4).zip(direct) {
        let description = match holder {
            Holder::Anyone => "Made a public link".into(),
            Holder::Domain => "Made a link for the company".into(),
            _ => format!("Shared it with {}", party.email),
        };
        story.push((edited_at + step * MINUTE, owner.clone(), "share", description));
        let reader = match holder {
            Holder::User => party,
            Holder::Anyone => Party { name: "Someone with the link".into(), ..Party::default() },
            _ => continue,
        };
        story.push((edited_at + step * 3 * HOUR, reader, "download", "Downloaded it".into()));
    }
    let event = |(index, (at, user, event_type, description)): (usize, (i64, Party, &str, String))| {
        Change::FileEvent(Box::new(FileEvent {
            provider_id: format!("{}/{index}", file.id()),
            file: file.id(),
            at,
            ip_address: Some(sign_ins::usual_address(&user.id)),
            user,
            event_type: event_type.into(),
            description,
        }))
    };
    story.into_iter().enumerate().map(event).collect()
}
