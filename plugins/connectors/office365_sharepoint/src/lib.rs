//! The SharePoint connector: the files in every site's document libraries.

use postern_microsoft::drive::{Drives, Product};
use postern_plugin_sdk::Ability;

struct SharePoint;

impl Product for SharePoint {
    const IS_PERSONAL: bool = false;
    const WORKLOAD: &str = "SharePoint";
    const READ_ROLE: &str = "Sites.Read.All";
    /// No vault: a file can be moved only within its library, where the site's members can open every folder.
    const ACTIONS: &[Ability] = &[Ability::Quarantine, Ability::RemoveLink, Ability::RemoveCollaborator];
}

postern_plugin_sdk::export!(connector: Drives<SharePoint>);
