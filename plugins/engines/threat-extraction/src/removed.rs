//! The list of what was taken out of a file.

use std::collections::{BTreeMap, BTreeSet};

use postern_plugin_sdk::{Finding, Severity};

const MAX_NAMES: usize = 20;
const MAX_NAME_LENGTH: usize = 255;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Macro,
    MacroSheet,
    EmbeddedObject,
    ActiveX,
    RemoteTemplate,
    RemoteObject,
    Dde,
    LaunchAction,
    Script,
    XfaForm,
    EmbeddedFile,
    RichMedia,
}

impl Kind {
    fn code_and_noun(self) -> (&'static str, &'static str) {
        match self {
            Self::Macro => ("macro", "Macros"),
            Self::MacroSheet => ("macro_sheet", "Excel 4.0 macros"),
            Self::EmbeddedObject => ("embedded_object", "Embedded objects"),
            Self::ActiveX => ("activex", "ActiveX controls"),
            Self::RemoteTemplate => ("remote_template", "Links to remote templates"),
            Self::RemoteObject => ("remote_object", "Links to remote objects"),
            Self::Dde => ("dde", "DDE links"),
            Self::LaunchAction => ("launch_action", "Actions that start a program"),
            Self::Script => ("script", "Scripts"),
            Self::XfaForm => ("xfa_form", "XFA forms"),
            Self::EmbeddedFile => ("embedded_file", "Embedded files"),
            Self::RichMedia => ("rich_media", "Sound, video and 3D content"),
        }
    }
}

#[derive(Default)]
pub struct Removed(BTreeMap<Kind, BTreeSet<String>>);

impl Removed {
    /// The name may be empty.
    pub fn add(&mut self, kind: Kind, name: &str) {
        let (names, name) = (self.0.entry(kind).or_default(), name.trim());
        if !name.is_empty() && names.len() < MAX_NAMES {
            names.insert(name[..name.floor_char_boundary(MAX_NAME_LENGTH)].replace(char::is_control, " "));
        }
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.0.contains_key(&kind)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn findings(self) -> Vec<Finding> {
        let finding = |(kind, names): (Kind, BTreeSet<String>)| {
            let (code, noun) = kind.code_and_noun();
            Finding::new(code, Severity::Low, format!("{noun} were removed.")).with("names", Vec::from_iter(names))
        };
        self.0.into_iter().map(finding).collect()
    }
}
