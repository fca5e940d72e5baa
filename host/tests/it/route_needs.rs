//! The route walk's table of what each route needs, and the callers that it is checked with.

use std::collections::{BTreeMap, BTreeSet};

use postern::access::{
    permissions::describe,
    roles::{self, Permission},
};
use serde_json::json;

use crate::support::{Client, Reply, TestApp};

#[derive(Debug, PartialEq)]
pub enum Needs {
    Public,
    OwnTests,
    Operator,
    AdminSession,
    /// None for a route that is open to every member.
    Permissions(Vec<Permission>),
}

/// By `method path`, as the OpenAPI document spells them.
pub fn table() -> BTreeMap<String, Needs> {
    let mut table = BTreeMap::new();
    for line in include_str!("route_permissions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let [method, path, needs] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("malformed: {line}")
        };
        let needs = match needs {
            "public" => Needs::Public,
            "own_tests" => Needs::OwnTests,
            "operator" => Needs::Operator,
            "admin_session" => Needs::AdminSession,
            "all" => Needs::Permissions(Permission::ALL.to_vec()),
            "member" => Needs::Permissions(Vec::new()),
            list => Needs::Permissions(serde_json::from_value(json!(Vec::from_iter(list.split(',')))).expect(line)),
        };
        assert!(table.insert(format!("{} {path}", method.to_lowercase()), needs).is_none(), "twice: {line}");
    }
    table
}

/// A member of acme in each built-in role, and for each line of the table the tokens that have just enough and just
/// too little.
pub struct Callers {
    members: Vec<(roles::Role, Client)>,
    tokens: BTreeMap<BTreeSet<Permission>, Client>,
}

fn just_enough(needed: &[Permission]) -> BTreeSet<Permission> {
    needed.iter().flat_map(|&one| describe(one).needs).chain(needed).copied().collect()
}

fn all_but(lacking: Permission) -> BTreeSet<Permission> {
    Permission::ALL.iter().copied().filter(|&one| !just_enough(&[one]).contains(&lacking)).collect()
}

impl Callers {
    pub async fn create(app: &TestApp, table: &BTreeMap<String, Needs>) -> Self {
        let mut members = Vec::new();
        for role in roles::ALL {
            members.push((role, app.member_named(&format!("walking-{}", role.role_id), role.role_id).await));
        }
        let mut sets: BTreeSet<_> = Permission::ALL.iter().copied().map(all_but).collect();
        for needs in table.values() {
            if let Needs::Permissions(needed) = needs {
                sets.insert(just_enough(needed));
            }
        }
        let mut tokens = BTreeMap::new();
        for scopes in sets {
            let token = app.scoped_token(json!(scopes)).await;
            tokens.insert(scopes, token);
        }
        Self { members, tokens }
    }

    /// Each caller's name, and whether it is to be let in.
    pub fn for_route(&self, needs: &Needs) -> Vec<(String, &Client, bool)> {
        let mut callers = Vec::new();
        for (role, client) in &self.members {
            let holds = |needed: &Vec<Permission>| needed.iter().all(|one| role.permissions.contains(one));
            let is_let_in = match needs {
                Needs::Permissions(needed) => holds(needed),
                Needs::AdminSession => role.role_id == roles::ADMIN.role_id,
                _ => false,
            };
            callers.push((role.role_id.to_owned(), client, is_let_in));
        }
        if let Needs::Permissions(needed) = needs {
            callers.push(("a token with only what it needs".into(), &self.tokens[&just_enough(needed)], true));
            for &lacking in needed {
                callers.push((format!("a token without {lacking}"), &self.tokens[&all_but(lacking)], false));
            }
        }
        callers
    }
}

/// For want of a permission, or of being an operator.
pub fn is_forbidden(reply: &Reply) -> bool {
    reply.status == 403 && reply.text.contains(r#""code":"forbidden""#)
}
