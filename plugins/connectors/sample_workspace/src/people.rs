//! Fernhollow Tea's staff, as in the sample tenant's directory, their groups and the outsiders they work with.

use postern_plugin_sdk::{Account, Change, Group, Party};

pub const DOMAIN: &str = "fernhollow.example";

#[derive(Clone, Copy)]
pub struct Person {
    pub id: &'static str,
    name: &'static str,
    domain: &'static str,
}

const fn staff(id: &'static str, name: &'static str) -> Person {
    Person { id, name, domain: DOMAIN }
}

pub const DANA: Person = staff("dana.whitfield", "Dana Whitfield");
pub const MARCUS: Person = staff("marcus.oyelaran", "Marcus Oyelaran");
pub const PRIYA: Person = staff("priya.raman", "Priya Raman");
pub const TOMAS: Person = staff("tomas.herrera", "Tomás Herrera");
pub const YUKI: Person = staff("yuki.tanabe", "Yuki Tanabe");
pub const INGRID: Person = staff("ingrid.sorlie", "Ingrid Sørlie");
pub const SAMIR: Person = staff("samir.haddad", "Samir Haddad");
pub const CHLOE: Person = staff("chloe.marchand", "Chloé Marchand");
pub const NATALIA: Person = staff("natalia.volkova", "Natalia Volkova");
pub const OWEN: Person = staff("owen.pritchard", "Owen Pritchard");
pub const STAFF: [Person; 10] = [DANA, MARCUS, PRIYA, TOMAS, YUKI, INGRID, SAMIR, CHLOE, NATALIA, OWEN];

pub const ANIL: Person = Person { id: "anil", name: "Anil Gurung", domain: "mistvale-estate.example" };
pub const ROSA: Person = Person { id: "rosa", name: "Rosa Lindqvist", domain: "copperkettle.example" };
pub const FEMKE: Person = Person { id: "femke", name: "Femke de Wit", domain: "bluewake.example" };
pub const AUDITOR: Person = Person { id: "j.okafor", name: "Joy Okafor", domain: "tallybrook-audit.example" };
pub const SAMIR_AT_HOME: Person = Person { id: "samir.h", name: "Samir Haddad", domain: "postbox.example" };
const GUESTS: [Person; 2] = [FEMKE, AUDITOR];

impl Person {
    pub fn party(&self) -> Party {
        Party { id: self.id.into(), name: self.name.into(), email: format!("{}@{}", self.id, self.domain) }
    }

    fn account(&self) -> Account {
        Account {
            provider_id: self.id.into(),
            name: self.name.into(),
            addresses: vec![self.party().email],
            is_suspended: false,
            is_guest: self.domain != DOMAIN,
            is_admin: self.id == SAMIR.id,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Team {
    id: &'static str,
    name: &'static str,
    members: &'static [Person],
}

pub const FINANCE: Team = Team { id: "finance", name: "Finance", members: &[MARCUS, PRIYA] };
pub const SALES: Team = Team { id: "sales", name: "Sales", members: &[TOMAS, CHLOE, NATALIA] };
pub const SUPPLY: Team = Team { id: "supply", name: "Supply", members: &[YUKI, OWEN] };
pub const LEADERSHIP: Team = Team { id: "leadership", name: "Leadership", members: &[DANA, MARCUS, INGRID] };

impl Team {
    pub fn party(&self) -> Party {
        Party { id: self.id.into(), name: self.name.into(), email: format!("{}-team@{DOMAIN}", self.id) }
    }

    fn group(&self) -> Group {
        let Party { id, name, email } = self.party();
        let members = self.members.iter().map(|member| member.id.into()).collect();
        Group { provider_id: id, name, addresses: vec![email], members }
    }
}

pub fn changes() -> Vec<Change> {
    let users = STAFF.iter().chain(&GUESTS).map(|person| Change::User(person.account()));
    users.chain([FINANCE, SALES, SUPPLY, LEADERSHIP].map(|team| Change::Group(team.group()))).collect()
}
