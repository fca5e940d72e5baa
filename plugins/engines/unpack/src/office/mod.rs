//! Office documents: the zipped formats, the older binary ones, and RTF.

mod encryption;
mod excel;
mod fields;
pub mod ole;
pub mod package;
pub mod parts;
mod powerpoint;
pub mod rtf;
mod vba;
mod word;

use postern_documents::compound;
