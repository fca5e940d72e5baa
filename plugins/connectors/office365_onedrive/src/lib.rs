//! The OneDrive connector: the files in every user's own drive.

use postern_microsoft::drive::{Drives, Product};
use postern_plugin_sdk::Ability;

struct OneDrive;

impl Product for OneDrive {
    const IS_PERSONAL: bool = true;
    const WORKLOAD: &str = "OneDrive";
    const READ_ROLE: &str = "Files.Read.All";
    const ACTIONS: &[Ability] =
        &[Ability::Quarantine, Ability::Vault, Ability::RemoveLink, Ability::RemoveCollaborator];
}

postern_plugin_sdk::export!(connector: Drives<OneDrive>);
