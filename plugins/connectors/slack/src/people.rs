//! Who a user id stands for. Messages and logs give only the id, so the answers are kept in the plugin's state.

use postern_plugin_sdk::{Fields, Party, Result, StateOp, Value, host};
use serde::{Deserialize, Serialize};

use crate::api::{Api, Token};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Member {
    pub party: Party,
    /// A guest, or someone of another organisation.
    pub is_outsider: bool,
}

impl Member {
    pub fn new(user: &Value) -> Self {
        let name = ["profile/real_name", "real_name", "name"].iter().find_map(|path| user.optional(path));
        Self {
            party: Party {
                id: user.text("id").into(),
                name: name.unwrap_or_default(),
                email: user.text("profile/email").into(),
            },
            is_outsider: ["is_restricted", "is_ultra_restricted", "is_stranger"].iter().any(|flag| user.flag(flag)),
        }
    }
}

fn key(id: &str) -> String {
    format!("user/{id}")
}

pub fn remember(members: &[Member]) -> Result<()> {
    let set = |member: &Member| Ok(StateOp::Set { key: key(&member.party.id), value: serde_json::to_value(member)? });
    host::state(&members.iter().map(set).collect::<Result<Vec<_>>>()?).map(drop)
}

pub fn find(api: &Api, id: &str) -> Result<Member> {
    if id.is_empty() {
        return Ok(Member::default());
    }
    if let Some(member) = api.members.borrow().get(id) {
        return Ok(member.clone());
    }
    let stored = host::state(&[StateOp::Get { key: key(id) }])?.pop().unwrap_or_default();
    let member = serde_json::from_value(stored).or_else(|_| look_up(api, id))?;
    api.members.borrow_mut().insert(id.into(), member.clone());
    Ok(member)
}

fn look_up(api: &Api, id: &str) -> Result<Member> {
    let answer = api.ask(Token::Bot, "users.info", &[("user", id)])?;
    if matches!(answer.code(), "user_not_found" | "user_not_visible") {
        return Ok(Member {
            party: Party { id: id.into(), name: id.into(), email: String::new() },
            is_outsider: false,
        });
    }
    let (answer, own) = (answer.accepted()?, api.identity()?);
    let user = answer.at("user");
    let is_colleague = user.text("team_id") == own.text("team_id")
        || own.has("enterprise_id") && user.text("enterprise_user/enterprise_id") == own.text("enterprise_id");
    let mut member = Member::new(user);
    member.is_outsider |= !is_colleague;
    remember(std::slice::from_ref(&member)).map(|()| member)
}
