//! Who can reach a file: its members, and the links to it and to the folders above it.

use postern_plugin_sdk::{Fields, Holder, Party, Permission, Result, Value, json, object};
use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::{
    api::{Api, next_cursor},
    file::File,
    linkers,
};

/// A permission's id is this, as JSON.
#[derive(Serialize, Deserialize)]
pub enum Access {
    /// Its maker is empty for the admin.
    Link {
        maker: String,
        url: String,
    },
    /// As Dropbox selects them.
    Member(Value),
    Inherited(Value),
}

/// Users, groups and invitees alike.
pub struct Members(Vec<Value>);

impl Members {
    pub fn read(api: &Api, file: &str) -> Result<Self> {
        let pages = api.pages("sharing/list_file_members", json!({ "file": file, "limit": 300 }))?;
        let all = pages.iter().flat_map(|page| ["users", "groups", "invitees"].map(|kind| page.list(kind))).flatten();
        Ok(Self(all.filter(|member| !matches!(role_of(member), "traverse" | "no_access")).cloned().collect()))
    }

    /// What the team itself owns has none.
    fn owner(&self) -> Option<&Value> {
        self.0.iter().find(|member| role_of(member) == "owner" && member.has("user")).map(|member| member.at("user"))
    }

    /// Empty unless a member of the team owns it.
    pub fn owner_id(&self) -> &str {
        self.owner().map_or("", |owner| owner.text("team_member_id"))
    }

    pub fn is_foreign(&self) -> bool {
        self.owner().is_some_and(|owner| !owner.flag("same_team"))
    }

    /// Those whom the file itself admits, but for its owner.
    pub fn direct(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(|member| !member.flag("is_inherited") && role_of(member) != "owner")
    }
}

pub fn role_of(member: &Value) -> &str {
    member.text("access_type/.tag")
}

pub fn selector_of(member: &Value) -> Value {
    match member.optional("invitee/email") {
        Some(email) => json!({ ".tag": "email", "email": email }),
        None => {
            let id = member.optional("group/group_id").or_else(|| member.optional("user/account_id"));
            json!({ ".tag": "dropbox_id", "dropbox_id": id })
        }
    }
}

fn flags(can_download: bool, can_edit: bool, can_delete: bool) -> Map<String, Value> {
    object(json!({ "canView": true, "canDownload": can_download, "canEdit": can_edit, "canDelete": can_delete }))
}

fn of_member(member: &Value, folder: &str) -> Permission {
    let (role, is_inherited, is_group) = (role_of(member), member.flag("is_inherited"), member.has("group"));
    let who = member.at(if is_group { "group" } else { "user" });
    let either = |paths: [&str; 3]| paths.iter().find_map(|path| member.optional(path)).unwrap_or_default();
    let (is_owner, selector) = (role == "owner", selector_of(member));
    let can_edit = is_owner || role == "editor";
    Permission {
        id: json!(if is_inherited { Access::Inherited(selector) } else { Access::Member(selector) }).to_string(),
        holder: if is_group { Holder::Group } else { Holder::User },
        party: Party {
            id: either(["user/team_member_id", "user/account_id", "group/group_id"]),
            name: who.text(if is_group { "group_name" } else { "display_name" }).into(),
            email: member.optional("invitee/email").unwrap_or_else(|| who.text("email").into()),
        },
        role: if member.has("invitee") { format!("{role}, invited") } else { role.into() },
        is_owner,
        is_external: who["same_team"].as_bool().map(|is_same| !is_same),
        inherited_from: (is_inherited && !is_owner).then(|| folder.into()),
        // Deleting takes write access to its folder.
        fields: flags(true, can_edit, is_owner || can_edit && is_inherited),
        ..Permission::default()
    }
}

fn of_link(Link { maker, link }: &Link) -> Permission {
    let rights = link.at("link_permissions");
    let audience = rights.optional("resolved_visibility/.tag").or_else(|| rights.optional("effective_audience/.tag"));
    let audience = audience.unwrap_or_else(|| "unknown".into());
    let (holder, name) = match audience.as_str() {
        "public" | "password" => (Holder::Anyone, ""),
        "shared_folder_only" | "members" | "no_one" | "only_you" => (Holder::User, ""),
        _ => (Holder::Domain, "People in the team"),
    };
    Permission {
        id: json!(Access::Link { maker: maker.clone(), url: link.text("url").into() }).to_string(),
        holder,
        party: Party { name: name.into(), ..Party::default() },
        role: audience,
        is_link: true,
        is_external: Some(holder == Holder::Anyone),
        inherited_from: (link.text(".tag") == "folder").then(|| link.text("name").into()),
        expires_at: link.time("expires"),
        fields: flags(rights.flag("allow_download"), rights.text("link_access_level/.tag") == "editor", false),
        ..Permission::default()
    }
}

pub struct Link {
    pub maker: String,
    pub link: Value,
}

pub fn links(api: &Api, file: &File) -> Result<Vec<Link>> {
    let mut makers = linkers::of(&[&file.id, &file.namespace])?;
    makers.push(file.members.owner_id().into());
    let (mut found, mut asked) = (Vec::<Link>::new(), Vec::new());
    while let Some(maker) = makers.pop() {
        if asked.contains(&maker) {
            continue;
        }
        let mut argument = Some(json!({ "path": file.id }));
        while let Some(page_wanted) = argument {
            let answer = api.as_member(&maker).ask("sharing/list_shared_links", page_wanted)?;
            // Perhaps the admin sees the links of someone who is suspended, or has lost the file.
            let is_shut_out = !maker.is_empty() && (answer.is_member_unavailable() || answer.is_missing());
            makers.extend(is_shut_out.then(String::new));
            let page = if is_shut_out { Value::Null } else { answer.value()? };
            for link in page.list("links") {
                if found.iter().all(|seen| seen.link["url"] != link["url"]) {
                    found.push(Link { maker: maker.clone(), link: link.clone() });
                }
            }
            argument = next_cursor(&page).map(|cursor| json!({ "path": file.id, "cursor": cursor }));
        }
        asked.push(maker);
    }
    Ok(found)
}

/// `folder` is the name of the shared folder that it is in.
pub fn permissions(api: &Api, file: &File, folder: &str) -> Result<Vec<Permission>> {
    let members = file.members.0.iter().map(|member| of_member(member, folder));
    Ok(members.chain(links(api, file)?.iter().map(of_link)).collect())
}
