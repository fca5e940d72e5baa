//! The company's folders and files. The card numbers and IBANs are the ones published for testing.

use postern_plugin_sdk::{Error, Result};

use self::{Role::*, Share::*};
use crate::{chat::Channel, people::*};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Owner,
    Editor,
    Viewer,
}

#[derive(Clone, Copy)]
pub enum Share {
    With(Person, Role),
    WithTeam(Team, Role),
    /// A shop that sells the tea, by the first label of its domain.
    WithStockist(&'static str),
    CompanyLink,
    PublicLink,
}

#[derive(Clone, Copy)]
pub struct Folder {
    pub name: &'static str,
    pub shares: &'static [Share],
}

const OWN: Folder = Folder { name: "My files", shares: &[] };
const COMPANY: Folder = Folder { name: "Company", shares: &[CompanyLink] };
const BOOKS: Folder = Folder { name: "Finance", shares: &[WithTeam(FINANCE, Editor)] };
const AUDIT: Folder = Folder { name: "Year-end audit", shares: &[WithTeam(FINANCE, Editor), With(AUDITOR, Viewer)] };
const TRADE: Folder = Folder { name: "Sales", shares: &[WithTeam(SALES, Editor)] };
const BUYING: Folder = Folder { name: "Sourcing", shares: &[WithTeam(SUPPLY, Editor)] };
const PERSONNEL: Folder = Folder { name: "People", shares: &[WithTeam(LEADERSHIP, Viewer)] };
const PRESS: Folder = Folder { name: "Press kit", shares: &[WithTeam(SALES, Editor), PublicLink] };
const CHAT: Folder = Folder { name: "Chat uploads", shares: &[] };

const STOCKISTS: &str = "amberleaf brewhouse-lane cosy-urn dockside-deli eastgate-stores fig-and-fennel \
    greenpot harbour-pantry inkwell-cafe juniper-rooms kiln-bakery larkrise millrace-tearoom northlight \
    orchard-larder pennywhistle quayside-grocer rookery saltbox thimble-cafe underhill vine-street";

pub enum Content {
    Text(&'static str),
    /// These two have only a size.
    TooLarge(u64),
    Encrypted(u64),
}

pub struct File {
    pub name: &'static str,
    pub folder: Folder,
    pub owner: Person,
    /// Since its last change.
    pub days_old: i64,
    pub shares: Vec<Share>,
    pub label: Option<&'static str>,
    pub content: Content,
    /// The channel and the message that carried it.
    pub posted: Option<(Channel, &'static str)>,
}

fn file(folder: Folder, name: &'static str, owner: Person, days_old: i64) -> File {
    File { name, folder, owner, days_old, shares: Vec::new(), label: None, content: Content::Text(""), posted: None }
}

impl File {
    /// "Budget 2026.csv" is `budget-2026`.
    pub fn id(&self) -> String {
        self.name.rsplit_once('.').map_or(self.name, |(stem, _)| stem).to_lowercase().replace(' ', "-")
    }

    fn shared(self, shares: impl IntoIterator<Item = Share>) -> Self {
        Self { shares: shares.into_iter().collect(), ..self }
    }

    fn label(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    fn text(self, text: &'static str) -> Self {
        Self { content: Content::Text(text), ..self }
    }
}

pub fn find(id: &str) -> Result<File> {
    all().into_iter().find(|file| file.id() == id).ok_or_else(|| Error::gone("the sample has no such file"))
}

pub fn all() -> Vec<File> {
    [leaks(), everyday(), unreadable()].into_iter().flatten().collect()
}

fn leaks() -> Vec<File> {
    vec![
        file(TRADE, "Phone orders.csv", TOMAS, 1).shared([PublicLink, With(ROSA, Viewer)]).label("Confidential").text(
            "customer,card number,expires,order\nA. Sample,4111 1111 1111 1111,09/28,Assam 2 kg\n\
             B. Sample,5555 5555 5555 4444,11/27,Gift box\nC. Sample,3782 822463 10005,03/29,Sencha 500 g\n\
             D. Sample,6011 1111 1111 1117,06/28,Earl Grey 1 kg\n",
        ),
        file(BOOKS, "Company cards.txt", MARCUS, 9)
            .label("Restricted")
            .text("Travel card: 4012 8888 8888 1881, expires 04/28\nFairs card: 5105 1051 0510 5100, expires 10/27\n"),
        file(AUDIT, "Supplier bank details.csv", PRIYA, 4).label("Confidential").text(
            "supplier,iban\nBluewake Freight,NL91 ABNA 0417 1643 00\nTin maker,DE89 3704 0044 0532 0130 00\n\
             Printer,GB82 WEST 1234 5698 7654 32\n",
        ),
        file(OWN, "Payroll import.csv", SAMIR, 2)
            .shared([With(SAMIR_AT_HOME, Editor), With(INGRID, Viewer)])
            .label("Restricted")
            .text("name,national_insurance,team\nA. Sample,AB123456C,Warehouse\nB. Sample,AB123457A,Sales\n"),
    ]
}

fn everyday() -> Vec<File> {
    let manifest = file(CHAT, "Pallet manifest BW-48213.csv", OWEN, 3)
        .text("pallet,tea,kg\n1,Uva black,410\n2,Uva black,405\n3,Nuwara Eliya,380\n4,Dimbula,395\n");
    vec![
        file(BOOKS, "Budget 2026.csv", MARCUS, 6)
            .shared([With(DANA, Editor)])
            .label("Confidential")
            .text("line,last year,this year\nTea,412000,438000\nFreight,61000,74000\nPackaging,58000,52000\n"),
        file(BOOKS, "Expenses policy.md", PRIYA, 27)
            .shared([CompanyLink])
            .label("Internal")
            .text("# Expenses\n\nTake the train where you can, and hand in receipts within a month.\n"),
        file(AUDIT, "Trial balance.csv", MARCUS, 5)
            .label("Confidential")
            .text("account,debit,credit\nStock,184200,\nSales,,1264000\nFreight,61000,\n"),
        file(AUDIT, "Stock count.csv", OWEN, 12).text("tea,counted kg,booked kg\nAssam,1210,1214\nSencha,340,340\n"),
        file(TRADE, "Wholesale price list.csv", TOMAS, 8)
            .shared(STOCKISTS.split(' ').map(WithStockist).chain([With(ROSA, Viewer), With(DANA, Viewer)]))
            .text("tea,per kg,from 10 kg\nBreakfast,24.00,21.50\nEarl Grey,27.00,24.00\nFirst flush,96.00,88.00\n"),
        file(TRADE, "Copper Kettle training morning.md", TOMAS, 3)
            .shared([With(ROSA, Editor)])
            .text("# Mill Street\n\n1. Water and timing\n2. Tasting the six house teas\n3. Keeping leaf fresh\n"),
        file(TRADE, "Export plan Almaty.md", NATALIA, 16)
            .shared([WithTeam(LEADERSHIP, Viewer)])
            .label("Internal")
            .text("# Almaty\n\nTwo distributors have asked for samples. Labels need Kazakh and Russian.\n"),
        file(BUYING, "Spring buying list.csv", YUKI, 2)
            .shared([With(MARCUS, Viewer)])
            .text("garden,grade,kg\nMistvale,Whole leaf,250\nMistvale,Broken,150\nUji,Sencha,120\n"),
        file(BUYING, "First flush contract.txt", YUKI, 11)
            .shared([With(ANIL, Editor)])
            .label("Confidential")
            .text("Mistvale Estate sells Fernhollow Tea 400 kg of first flush. The whole leaf travels by air.\n"),
        file(BUYING, "Tasting notes.md", YUKI, 21)
            .text("# Tasting\n\nLot 14: muscatel, bright. Lot 15: a little thin.\n"),
        file(PERSONNEL, "Holiday rota.csv", INGRID, 18)
            .shared([CompanyLink])
            .text("week,away\n7,Owen\n8,Priya\n12,Tomás and Yuki\n"),
        file(PERSONNEL, "Interview questions.md", INGRID, 7)
            .label("Internal")
            .text("# Warehouse lead\n\nTell us about a delivery that went wrong, and what you changed afterwards.\n"),
        file(COMPANY, "Staff handbook.md", INGRID, 29)
            .label("Internal")
            .text("# Welcome to Fernhollow\n\nThe kettle is on at ten and at three. Report odd mail to Samir.\n"),
        file(COMPANY, "Three things for January.txt", DANA, 24)
            .text("Settle the buying list, close the books and choose the new tin.\n"),
        file(PRESS, "Our story.md", CHLOE, 25)
            .label("Public")
            .text("# Fernhollow Tea\n\nWe buy from twelve gardens, and have visited every one.\n"),
        file(PRESS, "Brewing guide.txt", CHLOE, 13)
            .label("Public")
            .text("Black tea: four minutes, just off the boil. Green tea: two minutes at 75 degrees.\n"),
        file(OWN, "Tin design brief.md", CHLOE, 10)
            .shared([PublicLink, With(DANA, Editor)])
            .text("# The new tin\n\nFern green, with a lid that stacks. No plastic window.\n"),
        file(OWN, "Board notes.txt", DANA, 1)
            .label("Restricted")
            .text("Ask about a second warehouse before the autumn.\n"),
        File { posted: Some((crate::chat::FREIGHT, crate::chat::MANIFEST_MESSAGE)), ..manifest },
    ]
}

fn unreadable() -> Vec<File> {
    vec![
        File { content: Content::TooLarge(3_400_000_000), ..file(PRESS, "Harvest film.mp4", CHLOE, 6) },
        File { content: Content::Encrypted(482_000), ..file(BOOKS, "Warehouse lease.pdf", MARCUS, 19) },
    ]
}
