//! What crosses the sandbox's wall, as JSON. Readers ignore unknown fields, so later versions can add them.

mod act;
mod activity;
mod anomaly;
mod apps;
mod calls;
mod connection;
mod content;
mod entity;
mod items;
mod learn;
mod network;
mod reply;
mod scan;
mod sender;
mod sync;

pub use act::*;
pub use activity::*;
pub use anomaly::*;
pub use apps::*;
pub use calls::*;
pub use connection::*;
pub use content::*;
pub use entity::*;
pub use items::*;
pub use learn::*;
pub use network::*;
pub use reply::*;
pub use scan::*;
pub use sender::*;
pub use sync::*;
